//! What each name denotes, in nested scopes.
//!
//! A function's declarations stay listed after their scopes close. Each has a link to the one before it that was in scope,
//! so they form a tree, from which a jump learns what it passes.

use rustc_hash::FxHashMap;

use super::lex::{NONE, Names, Spot, Symbol};
use super::types::Ty;
use super::vocabulary::Known;
use crate::ir::{FunctionId, GlobalId, LocalArray, Name, Referent, VariableId};

#[derive(Clone, Copy)]
pub enum Denotes {
    Typedef,
    Constant(u64),
    /// An index into the entities.
    Entity(u32),
    /// A static local, and its alignment.
    Static(GlobalId, u32),
    Variable(VariableId),
    /// A variable of an earlier region, with its number there.
    Imported(VariableId, u32),
    /// A local in the frame, and its alignment.
    Memory(LocalArray, u32),
    /// A local at the address that the variable holds.
    Indirect(VariableId),
    /// A local that has no place yet, or a parameter of a prototype.
    Unborn,
    /// It has no name. A jump may not come from outside its scope.
    InnerStatements,
    /// A name whose error has been reported.
    Invalid,
}

impl Denotes {
    pub fn variable(self) -> Option<VariableId> {
        if let Denotes::Variable(variable) = self { Some(variable) } else { None }
    }
}

#[derive(Clone, Copy)]
pub struct Declared {
    pub denotes: Denotes,
    pub ty: Ty,
    pub name: Symbol,
    /// The declaration of the same name that it hides.
    pub hidden: u32,
    /// The [`Scopes::top`] before it.
    pub outer: u32,
    /// How many declarations there were when its scope closed.
    pub end: u32,
    pub is_register: bool,
}

/// A feature that sic lacks, and where it is used.
#[derive(Clone, Copy)]
pub struct Refusal {
    pub spot: Spot,
    pub feature: &'static str,
}

/// What attributes and specifiers have said of a declaration.
#[derive(Clone, Copy, Default)]
pub struct Flags(u16);

impl Flags {
    pub const PACKED: Flags = Flags(1);
    pub const TRANSPARENT: Flags = Flags(1 << 1);
    pub const WEAK: Flags = Flags(1 << 2);
    pub const HIDDEN: Flags = Flags(1 << 3);
    pub const VISIBLE: Flags = Flags(1 << 4);
    pub const CONSTRUCTOR: Flags = Flags(1 << 5);
    pub const DESTRUCTOR: Flags = Flags(1 << 6);
    pub const NEVER_INLINED: Flags = Flags(1 << 7);
    pub const ALWAYS_INLINED: Flags = Flags(1 << 8);
    pub const GNU_INLINE: Flags = Flags(1 << 9);
    pub const RETURNS_TWICE: Flags = Flags(1 << 10);
    pub const INLINE: Flags = Flags(1 << 11);
    /// One of its declarations makes its definition one for other objects too, even if it is inline.
    pub const EXTERNAL_DEFINITION: Flags = Flags(1 << 12);

    /// It has an attribute that sic lacks, and that would matter even if nothing used it.
    pub const ACTS_UNUSED: Flags = Flags(1 << 13);

    pub fn set(&mut self, other: Flags, is_wanted: bool) {
        self.0 = self.0 & !other.0 | if is_wanted { other.0 } else { 0 };
    }

    pub fn has(self, other: Flags) -> bool {
        self.0 & other.0 != 0
    }

    pub fn add(&mut self, other: Flags) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Absent,
    /// An object that holds zeros, unless it is given a value later.
    Tentative,
    /// An index into the first values, or into the bodies.
    Given(u32),
}

/// A function or an object that outlasts any call.
#[derive(Clone, Copy)]
pub struct Entity {
    /// As the linker knows it.
    pub name: Name,
    pub spot: Spot,
    pub ty: Ty,
    pub is_internal: bool,
    pub flags: Flags,
    pub alignment: u32,
    /// How far its first value reaches.
    pub size: u64,
    pub definition: Definition,
    pub known: Option<Known>,
    /// What any use of it needs.
    pub refusal: Option<Refusal>,
    /// These two are given when the program is declared. It has a `callee` if that has the signature of its type.
    pub referent: Option<Referent>,
    pub callee: Option<FunctionId>,
}

impl Entity {
    /// An external one that is only declared.
    pub fn new(name: Name, spot: Spot, ty: Ty) -> Entity {
        let (flags, definition, known, refusal) = (Flags::default(), Definition::Absent, None, None);
        Entity {
            name,
            spot,
            ty,
            is_internal: false,
            flags,
            alignment: 0,
            size: 0,
            definition,
            known,
            refusal,
            referent: None,
            callee: None,
        }
    }
}

/// What to go back to when a scope closes.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    top: u32,
    first: u32,
    hidden_tags: u32,
}

#[derive(Clone, Copy)]
pub struct Tag {
    pub ty: Ty,
    /// How many scopes are around it.
    pub depth: u32,
}

#[derive(Default)]
pub struct Scopes {
    pub declared: Vec<Declared>,
    pub entities: Vec<Entity>,
    tags: FxHashMap<Symbol, Tag>,
    /// What each tag of an inner scope hides.
    hidden_tags: Vec<(Symbol, Option<Tag>)>,
    /// One more than the index of the newest declaration of an inner scope that is in scope, or zero.
    pub top: u32,
    /// The index of the first declaration of the current scope.
    first: u32,
    /// Zero at file scope.
    pub depth: u32,
}

impl Scopes {
    pub fn copy_from(&mut self, other: &Scopes) {
        self.declared.clone_from(&other.declared);
        self.entities.clone_from(&other.entities);
        self.tags.clone_from(&other.tags);
        self.hidden_tags.clear();
        (self.top, self.first, self.depth) = (0, 0, 0);
    }

    #[inline(always)]
    pub fn open(&mut self) -> Scope {
        self.depth += 1;
        let first = std::mem::replace(&mut self.first, self.declared.len() as u32);
        Scope { top: self.top, first, hidden_tags: self.hidden_tags.len() as u32 }
    }

    #[inline(always)]
    pub fn close(&mut self, scope: Scope, names: &mut Names) {
        while self.top != scope.top {
            let end = self.declared.len() as u32;
            let declared = &mut self.declared[self.top as usize - 1];
            (names[declared.name].declaration, declared.end, self.top) = (declared.hidden, end, declared.outer);
        }
        if self.hidden_tags.len() > scope.hidden_tags as usize {
            self.restore_tags(scope);
        }
        (self.first, self.depth) = (scope.first, self.depth - 1);
    }

    /// Closes every inner scope.
    pub fn close_all(&mut self, names: &mut Names) {
        self.depth = 1;
        self.close(Scope::default(), names);
    }

    #[cold]
    fn restore_tags(&mut self, scope: Scope) {
        for (name, hidden) in self.hidden_tags.drain(scope.hidden_tags as usize..).rev() {
            match hidden {
                Some(tag) => self.tags.insert(name, tag),
                None => self.tags.remove(&name),
            };
        }
    }

    /// Returns its index.
    #[inline(always)]
    pub fn bind(&mut self, names: &mut Names, name: Symbol, ty: Ty, denotes: Denotes) -> u32 {
        let index = self.bind_outermost(names, name, ty, denotes);
        self.top = if self.depth > 0 { index + 1 } else { self.top };
        index
    }

    /// As [`Scopes::bind`], but no scope undoes it.
    #[inline(always)]
    pub fn bind_outermost(&mut self, names: &mut Names, name: Symbol, ty: Ty, denotes: Denotes) -> u32 {
        let index = self.declared.len() as u32;
        let hidden = std::mem::replace(&mut names[name].declaration, index);
        self.declared.push(Declared { denotes, ty, name, hidden, outer: self.top, end: NONE, is_register: false });
        index
    }

    /// Whether the declaration with this index, which is in scope, is of the current one.
    #[inline(always)]
    pub fn is_innermost(&self, index: u32) -> bool {
        index != NONE && index >= self.first && (self.depth == 0 || self.declared[index as usize].end == NONE)
    }

    /// The declarations of inner scopes that are in scope, newest first.
    pub fn open_declarations(&self) -> impl Iterator<Item = &Declared> {
        let at = |top: u32| self.declared.get(top.checked_sub(1)? as usize);
        std::iter::successors(at(self.top), move |declared| at(declared.outer))
    }

    pub fn tag(&self, name: Symbol) -> Option<Tag> {
        self.tags.get(&name).copied()
    }

    pub fn bind_tag(&mut self, name: Symbol, ty: Ty) {
        let hidden = self.tags.insert(name, Tag { ty, depth: self.depth });
        self.hidden_tags.extend((self.depth > 0).then_some((name, hidden)));
    }

    pub fn has_inner_tags(&self) -> bool {
        !self.hidden_tags.is_empty()
    }
}
