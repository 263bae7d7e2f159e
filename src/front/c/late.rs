//! What bodies add to the module: static locals, and the signatures of calls that no declaration gives.

use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::ir::{FunctionId, GlobalId, Linkage, Module, Name, ParameterKind, ShapeId, Signature, Signatures, Traits};
use crate::support::source::Sources;

/// The result, and then the arguments.
pub type CallShapes = SmallVec<[ShapeId; 24]>;

/// A body may be lowered several times, and must find the same ones each time.
#[derive(Default)]
pub struct Late {
    functions: RwLock<HashMap<(Import, CallShapes), FunctionId>>,
    globals: RwLock<HashMap<StaticKey, GlobalId>>,
}

/// Where a name is declared, its text, and whether it is weak. It is empty for a call by address.
type Import = (u32, SmallVec<[u8; 64]>, bool);

/// The function of a static local, its position, and how many before it have both too, as those of one macro do.
pub type StaticKey = (FunctionId, u32, u32);

impl Late {
    pub fn clear(&mut self) {
        self.functions.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
        self.globals.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub fn global(&self, module: &Module, key: StaticKey) -> GlobalId {
        *self
            .globals
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_insert_with(|| module.globals.reserve_late())
    }

    /// The `import`, which may be weak, with that signature. Without one, the call is by address.
    pub fn function(
        &self,
        module: &Module,
        sources: &Sources,
        import: Option<(Name, bool)>,
        shapes: CallShapes,
    ) -> FunctionId {
        let (name, is_weak) = import.unwrap_or_default();
        let key = ((sources.in_file(name.span()).start, name.bytes(sources).into(), is_weak), shapes);
        if let Some(&known) = self.functions.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return known;
        }
        *self.functions.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with_key(|(_, shapes)| {
            let mut pool = Vec::new();
            let mut signatures = module.signatures_in(&mut pool);
            let mut signature = signatures.begin(shapes[0], true);
            let address = import.is_none().then_some(ShapeId::of(crate::ir::Type::Ptr));
            for shape in shapes[1..].iter().copied().chain(address) {
                add_parameter(&mut signatures, &mut signature, Name::default(), shape);
            }
            let linkage = if import.is_some() { Linkage::Imported } else { Linkage::Indirect };
            module.add_late_function((name, linkage, Traits::NONE.with_if(Traits::WEAK, is_weak)), &signature, &pool)
        })
    }
}

/// Adds a scalar or a record. An empty one takes no room.
#[inline]
pub fn add_parameter(signatures: &mut Signatures, signature: &mut Signature, name: Name, shape: ShapeId) {
    match shape.scalar() {
        Some(crate::ir::Type::Void) => {}
        Some(ty) => signatures.add(signature, name, ty, ParameterKind::Value),
        None => signatures.add_record(signature, name, shape),
    }
}
