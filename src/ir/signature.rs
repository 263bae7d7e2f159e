//! The parameters and results of functions, as the machine sees them.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::convention::{Convention, Piece, Pieces, Registers};
use super::{Declaration, FunctionId, Linkage, Module, Name, ShapeId, Shapes, Traits, Type};

/// One argument of a function, as the machine passes it.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: Type,
    pub kind: ParameterKind,
}

/// What a parameter means to a caller. Of these, only `OnStack` matters to a back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    Value,
    /// The address of an array. Without a `len`, the next parameter is its `Length`.
    Array {
        element: ShapeId,
        writable: bool,
        len: Option<u32>,
    },
    /// The number of elements of the array before it, whose name it shares.
    Length,
    /// The address of a record of the caller's.
    Reference {
        record: ShapeId,
        writable: bool,
    },
    /// A raw pointer, which may be null. The `target` is `Void` unless it is a number.
    Pointer {
        target: ShapeId,
        writable: bool,
    },
    /// A register in which a further argument may have come.
    Spare,
    /// Some of a record that is passed by value. Its other pieces are its neighbours, and share its name.
    Piece {
        record: ShapeId,
        piece: Piece,
    },
    /// The address of a copy that the caller has made for this call.
    Copy(ShapeId),
    /// As `Copy`, but a real call puts the record itself among the arguments on the stack. The callee's variable
    /// starts as its address there.
    OnStack(ShapeId),
    /// The address where the result goes, to which nothing else refers. It comes first, and has no name.
    Result(ShapeId),
}

impl ParameterKind {
    /// What it points to, if that outlives the call.
    #[inline]
    pub fn referent(self) -> Option<ShapeId> {
        match self {
            ParameterKind::Array { element: shape, .. } | ParameterKind::Reference { record: shape, .. } => Some(shape),
            _ => None,
        }
    }

    /// Whether this is one of the source's parameters, or the first part of one.
    pub fn begins_source_parameter(self) -> bool {
        match self {
            ParameterKind::Length | ParameterKind::Result(_) | ParameterKind::Spare => false,
            ParameterKind::Piece { piece, .. } => piece.first == 0,
            _ => true,
        }
    }
}

impl Parameter {
    /// The scalar, the record or the array's element that this stands for in the source.
    pub fn shape(&self) -> ShapeId {
        match self.kind {
            ParameterKind::Value | ParameterKind::Length | ParameterKind::Spare => ShapeId::of(self.ty),
            ParameterKind::Array { element: shape, .. }
            | ParameterKind::Reference { record: shape, .. }
            | ParameterKind::Piece { record: shape, .. }
            | ParameterKind::Pointer { target: shape, .. }
            | ParameterKind::Copy(shape)
            | ParameterKind::OnStack(shape)
            | ParameterKind::Result(shape) => shape,
        }
    }
}

/// What a declaration holds of a function's parameters and result. Neighbours may share one.
#[derive(Clone, Default)]
pub struct Signature {
    /// A run of [`Module::parameters`].
    pub parameters: Range<u32>,
    /// What the function returns in its source.
    returned: ShapeId,
    results: [Type; 2],
    is_foreign: bool,
    taken: Registers,
}

/// Adds the parameters of signatures to a pool.
pub struct Signatures<'a> {
    pub pool: &'a mut Vec<Parameter>,
    shapes: &'a Shapes,
    convention: Convention,
    has_stack_records: &'a AtomicBool,
}

impl Signatures<'_> {
    /// Starts a signature that returns a scalar, a record or `Void`. It `is_foreign` if another object defines or may
    /// call its function. No other may be begun until it has all its parameters.
    #[inline]
    pub fn begin(&mut self, returned: ShapeId, is_foreign: bool) -> Signature {
        let (start, results) = (self.pool.len() as u32, [returned.scalar().unwrap_or_default(), Type::Void]);
        let mut signature =
            Signature { parameters: start..start, returned, results, is_foreign, taken: Registers::default() };
        if returned.scalar().is_none() {
            let pieces = self.convention.result_pieces(&self.shapes[returned], is_foreign);
            signature.results.iter_mut().zip(&pieces).for_each(|(result, piece)| *result = piece.ty);
            if pieces.is_empty() {
                self.add(&mut signature, Name::default(), Type::Ptr, ParameterKind::Result(returned));
                if is_foreign && self.convention == Convention::SystemV {
                    signature.results[0] = Type::Ptr;
                }
            }
        }
        signature
    }

    /// Adds a scalar, an array or a reference, and the length that follows an array without one.
    #[inline]
    pub fn add(&mut self, signature: &mut Signature, name: Name, ty: Type, kind: ParameterKind) {
        self.pool.push(Parameter { name, ty, kind });
        if !matches!(kind, ParameterKind::OnStack(_)) {
            signature.taken.take(ty);
        }
        if let ParameterKind::Array { len: None, .. } = kind {
            self.pool.push(Parameter { name, ty: Type::I32, kind: ParameterKind::Length });
            signature.taken.take(Type::I32);
        }
        signature.parameters.end = self.pool.len() as u32;
    }

    /// Adds a record that is passed by value.
    pub fn add_record(&mut self, signature: &mut Signature, name: Name, record: ShapeId) {
        let pieces = self.convention.parameter_pieces(&self.shapes[record], signature.is_foreign, signature.taken);
        if pieces.is_empty() {
            let is_on_stack = signature.is_foreign && self.convention == Convention::SystemV;
            self.has_stack_records.fetch_or(is_on_stack, Relaxed);
            let kind = if is_on_stack { ParameterKind::OnStack(record) } else { ParameterKind::Copy(record) };
            self.add(signature, name, Type::Ptr, kind);
        }
        for piece in pieces {
            self.add(signature, name, piece.ty, ParameterKind::Piece { record, piece });
        }
    }

    /// Ends the signature of a function that takes further arguments: with a parameter for each register that is left,
    /// and then one for the address of those on the stack.
    pub fn add_spare_registers(&mut self, signature: &mut Signature) {
        for ty in signature.taken.spare() {
            self.add(signature, Name::default(), ty, ParameterKind::Spare);
        }
        self.add_record(signature, Name::default(), self.shapes.block(0, 1, &[]));
    }
}

impl Signature {
    fn declaration(&self, name: Name, linkage: Linkage) -> Declaration {
        let (parameters, [result, second_result]) = (self.parameters.clone(), self.results);
        Declaration { name, linkage, traits: Traits::NONE, parameters, result, second_result }
    }
}

impl Module {
    #[inline]
    pub fn signatures(&mut self) -> Signatures<'_> {
        let Module { parameters: pool, shapes, convention, has_stack_records, .. } = self;
        Signatures { pool, shapes, convention: *convention, has_stack_records }
    }

    /// For [`Module::add_late_function`].
    pub fn signatures_in<'a>(&'a self, pool: &'a mut Vec<Parameter>) -> Signatures<'a> {
        let Module { shapes, convention, has_stack_records, .. } = self;
        Signatures { pool, shapes, convention: *convention, has_stack_records }
    }

    #[inline]
    pub fn add_function(&mut self, name: Name, linkage: Linkage, signature: &Signature) -> FunctionId {
        let function = self.functions.alloc(signature.declaration(name, linkage));
        if signature.returned.scalar().is_none() {
            self.returned_records.push((function, signature.returned));
        }
        function
    }

    /// Adds one that has no body, and whose `signature` has all of `pool`.
    pub fn add_late_function(
        &self,
        (name, linkage, traits): (Name, Linkage, Traits),
        signature: &Signature,
        pool: &[Parameter],
    ) -> FunctionId {
        let (function, parameters) = (self.functions.reserve_late(), self.late_parameters.add(pool));
        self.functions.define_late(function, || Declaration {
            traits,
            parameters,
            ..signature.declaration(name, linkage)
        });
        function
    }

    /// What `function` returns in its source: a scalar, a record or `Void`.
    pub fn returned_by(&self, function: FunctionId) -> ShapeId {
        let found = self.returned_records.binary_search_by_key(&function, |&(function, _)| function);
        found.map_or(ShapeId::of(self.functions[function].result), |at| self.returned_records[at].1)
    }

    /// The results in which `function` returns its `record`, or none if it has a [`ParameterKind::Result`].
    pub fn result_pieces(&self, function: FunctionId, record: ShapeId) -> Pieces {
        self.convention.result_pieces(&self.shapes[record], self.is_foreign(function))
    }

    #[inline]
    pub fn parameters_of(&self, function: FunctionId) -> &[Parameter] {
        self.late_parameters.get(&self.parameters, &self.functions[function].parameters)
    }

    /// Those that come before any `...`, and whether there is one.
    pub fn fixed_parameters_of(&self, function: FunctionId) -> (&[Parameter], bool) {
        match self.parameters_of(function) {
            [rest @ .., Parameter { kind: ParameterKind::OnStack(record), .. }] if self.shapes[*record].size == 0 => {
                (&rest[..rest.partition_point(|parameter| parameter.kind != ParameterKind::Spare)], true)
            }
            all => (all, false),
        }
    }

    /// The shapes that the signature of `function` names in its source.
    pub fn shapes_named_by(&self, function: FunctionId) -> impl Iterator<Item = ShapeId> {
        self.parameters_of(function).iter().map(Parameter::shape).chain([self.returned_by(function)])
    }

    /// The types of a call's arguments.
    pub fn argument_types(&self, function: FunctionId) -> impl Iterator<Item = Type> {
        self.parameters_of(function).iter().map(|parameter| parameter.ty)
    }

    /// Fills in `lent_types`, once the program's functions are declared.
    pub fn find_lent_types(&mut self) {
        let imports = self.functions.iter().filter(|(_, function)| function.linkage == Linkage::Imported);
        let referents = imports.flat_map(|(id, _)| self.parameters_of(id)).filter_map(|it| it.kind.referent());
        self.lent_types = referents.fold(0, |set, shape| set | self.shapes[shape].leaf_types);
    }

    /// Whether an imported function may be given the address of a part of a `shape`. It may keep that while the whole
    /// is in scope.
    #[inline]
    pub fn may_lend(&self, shape: ShapeId) -> bool {
        self.lent_types != 0 && self.lent_types & self.shapes[shape].leaf_types != 0
    }
}
