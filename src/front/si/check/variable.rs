//! Reading, declaring and assigning variables.

use super::array::{self, DeclaredType};
use super::condition::length_variable;
use super::constant::CONSTANT_RULE;
use super::lowering::Lowering;
use super::names::{Name, suggestion};
use super::operand::{Class, Operand};
use super::top_level::{INVALID, Meaning};
use crate::front::si::check::top_level::Shape;
use crate::front::si::syntax::{Kind, Node, Token};
use crate::ir::{FunctionId, Inst, Op, Type, Value, VariableId};
use crate::support::source::{Problem, Span, excerpt};

#[derive(Clone, Copy)]
pub enum Storage {
    Scalar(VariableId),
    /// The variable of a `for`.
    Counter(VariableId),
    /// Its length is in the next variable.
    Slice {
        address: VariableId,
        writable: bool,
    },
    ArrayParameter {
        address: VariableId,
        len: u32,
        writable: bool,
    },
    Array {
        offset: u32,
        len: u32,
    },
    /// Its declaration had an error.
    Invalid,
}

#[derive(Clone, Copy)]
pub struct Local {
    pub storage: Storage,
    pub ty: Type,
    /// How many scopes were open at its declaration.
    depth: u32,
}

impl Lowering<'_> {
    #[inline(always)]
    fn push_variable(&mut self, at: u32, variable: VariableId, ty: Type) {
        let value = self.state.builder.load(variable, ty);
        self.push(at, Class::Typed, ty, value);
    }

    pub fn push_slice_variable(&mut self, at: u32, class: Class, ty: Type, address: VariableId) {
        let value = self.state.builder.load(address, Type::Ptr);
        self.state.builder.load(length_variable(address), Type::I32);
        self.state.builder.sequences += 1;
        self.push(at, class, ty, value);
    }

    #[inline(never)]
    pub fn variable(&mut self, at: u32, node: Node) {
        let name = Name::at(self.file, node.token());
        match self.state.locals.table.get(name) {
            Some(&local) => self.local_value(at, local),
            None => self.top_level_value(at, name),
        }
    }

    /// Lowers a name that stands for a value, outside a constant expression.
    #[inline]
    pub fn known_value(&mut self, name: Name) -> Option<Operand> {
        match self.state.locals.table.get(name) {
            Some(&local) => self.local_value(0, local),
            None => self.program.names.values.get(name).map(|_| self.top_level_value(0, name))?,
        }
        Some(self.pop())
    }

    #[inline(always)]
    fn local_value(&mut self, at: u32, Local { storage, ty, .. }: Local) {
        match storage {
            Storage::Invalid => self.push_invalid(at),
            _ if self.state.in_constant.is_some() => self.not_constant(at),
            Storage::Scalar(variable) | Storage::Counter(variable) => self.push_variable(at, variable, ty),
            Storage::Slice { address, writable } => {
                self.push_slice_variable(at, Class::of(Shape::Slice { writable }), ty, address);
            }
            Storage::ArrayParameter { address, len, writable } => {
                let value = self.state.builder.load(address, Type::Ptr);
                self.state.builder.int(len);
                self.state.builder.sequences += 1;
                self.push(at, Class::of(Shape::Array { writable, len }), ty, value);
            }
            Storage::Array { offset, len } => {
                self.push_sequence(at, Class::Array, ty, array::address(offset, ty, len), len);
            }
        }
    }

    fn top_level_value(&mut self, at: u32, name: Name) {
        let names = self.program.names;
        match names.values.get(name) {
            Some(&Meaning::Constant { ty, bits }) => self.push_result(at, Inst::constant(ty, bits)),
            Some(Meaning::Invalid) => self.push_invalid(at),
            Some(_) if self.state.in_constant.is_some() => self.not_constant(at),
            Some(&meaning @ (Meaning::Global(id) | Meaning::Table(id))) => {
                let global = &self.program.module.globals[id];
                let Some(len) = global.len else {
                    return self.push_result(at, Inst::read(Op::LoadGlobal, global.ty, id));
                };
                let class = match meaning {
                    Meaning::Table(_) => Class::ConstSlice,
                    _ => Class::of(Shape::Array { writable: global.writable, len }),
                };
                self.push_sequence(at, class, global.ty, Inst::read(Op::GlobalAddress, Type::Ptr, id), len);
            }
            Some(&Meaning::String { literal, len }) => self.push_string(at, literal, len),
            Some(Meaning::Pending(_)) => unreachable!("bodies are lowered after every declaration"),
            None => match names.functions.get(name) {
                Some(callee) if names.is_runtime => self.function_address(at, callee.function),
                _ => {
                    self.unknown_variable(at, name);
                    self.push_invalid(at);
                }
            },
        }
    }

    fn function_address(&mut self, at: u32, function: FunctionId) {
        self.push_result(at, Inst::function_address(function));
    }

    #[cold]
    fn not_constant(&mut self, at: u32) {
        self.error_with_help(at, format!("`{}` is not a scalar constant", self.text(at)), Some(CONSTANT_RULE));
        self.push_invalid(at);
    }

    #[cold]
    fn unknown_variable(&mut self, at: u32, name: Name) {
        let text = self.text(at);
        let help = if self.has_enough_problems() {
            None
        } else if self.program.names.functions.get(name).is_some() {
            Some(format!("`{text}` is a function; call it with `{text}(...)`"))
        } else {
            let variables = self.state.locals.table.candidates().chain(self.program.names.values.candidates());
            suggestion(&text, variables.chain(["true", "false"].map(String::from)))
        };
        self.error_with_help(at, format!("unknown variable `{text}`"), help);
    }

    /// Makes `token` name a local of the innermost scope.
    #[inline]
    pub fn bind(&mut self, token: Token, ty: Type, storage: Storage) {
        let depth = self.state.scopes.len() as u32;
        let local = Local { storage: if ty == INVALID { Storage::Invalid } else { storage }, ty, depth };
        if self.state.locals.bind(Name::at(self.file, token), local).is_some_and(|hidden| hidden.depth == depth) {
            self.redeclared(token.span(self.file));
        }
    }

    #[cold]
    fn redeclared(&mut self, span: Span) {
        let message = format!("`{}` is already declared in this block", excerpt(self.file.slice(span)));
        self.report(Problem::new(span, message).with_help("choose another name, or assign to it without `let`"));
    }

    pub fn parameters(&mut self, function: FunctionId) {
        let declared =
            self.program.module.parameters_of(function).iter().filter(|it| it.role != crate::ir::Role::Length);
        for (declared, parameter) in
            declared.zip(super::top_level::Callee::of(self.program.names, function).parameters(self.program.names))
        {
            let (name, builder) = (declared.name.span(), &mut self.state.builder);
            let storage = match parameter.shape {
                Shape::Scalar => Storage::Scalar(builder.declare(name, parameter.ty)),
                Shape::Array { writable, len } => {
                    Storage::ArrayParameter { address: builder.declare(name, Type::Ptr), len, writable }
                }
                Shape::Slice { writable } => Storage::Slice { address: self.declare_slice(name), writable },
            };
            self.bind(Token::new(Kind::Name, name.start, name.len as usize), parameter.ty, storage);
        }
        let function = &mut self.state.builder.function;
        function.parameter_count = function.variables.len() as u32;
    }

    fn declare_slice(&mut self, name: Span) -> VariableId {
        let address = self.state.builder.declare(name, Type::Ptr);
        self.state.builder.declare(name, Type::I32);
        address
    }

    #[inline]
    pub fn let_value(&mut self, at: u32, node: Node) {
        match self.state.declared_type.take() {
            Some(DeclaredType { ty, shape: Shape::Scalar }) => {
                let value = self.pop_as(ty);
                self.let_scalar(node.token(), ty, value);
            }
            declared => self.let_other(at, node, declared),
        }
    }

    #[inline]
    pub fn let_scalar(&mut self, name: Token, ty: Type, value: Value) {
        let variable = self.state.builder.declare(name.span(self.file), ty);
        self.state.builder.store(value, variable);
        self.bind(name, ty, Storage::Scalar(variable));
    }

    fn let_other(&mut self, at: u32, node: Node, declared: Option<DeclaredType>) {
        let mut operand = self.pop();
        match declared {
            None => operand = self.settle(operand, None),
            Some(DeclaredType { ty, shape: shape @ Shape::Slice { .. } }) => {
                operand = self.fit(operand, ty, shape);
                if !operand.is_invalid() {
                    operand.class = Class::of(shape);
                }
            }
            Some(DeclaredType { ty, .. }) => {
                if ty != INVALID {
                    let help = "arrays are not copied; a slice, as in `let s = array;`, refers to one";
                    self.error_with_help(at, "an array's initialiser is a list of its elements", Some(help));
                }
                operand = self.abandon(operand);
            }
        }
        if operand.is_sequence() {
            return self.let_slice(node, operand);
        }
        if operand.ty == Type::Void {
            operand = self.reject(operand, "a value", None);
        }
        self.let_scalar(node.token(), operand.ty, operand.value);
    }

    fn let_slice(&mut self, node: Node, operand: Operand) {
        self.state.builder.keep_temporaries();
        let address = self.declare_slice(node.token().span(self.file));
        self.state.builder.store(operand.value, address);
        self.state.builder.store(operand.length(), length_variable(address));
        self.bind(node.token(), operand.ty, Storage::Slice { address, writable: operand.is_writable() });
    }

    #[inline(always)]
    fn assign_variable(&mut self, variable: VariableId, ty: Type) {
        let value = self.pop_as(ty);
        self.state.builder.store(value, variable);
    }

    #[inline(never)]
    pub fn assign(&mut self, at: u32, node: Node) {
        let name = Name::at(self.file, node.token());
        let globals = &self.program.module.globals;
        let array = ("an array", "assign its elements one at a time, as in `a[i] = x;`");
        let what = match self.state.locals.table.get(name) {
            Some(&Local { storage, ty, .. }) => match storage {
                Storage::Scalar(variable) => return self.assign_variable(variable, ty),
                Storage::Counter(_) => Some(("the counter of a `for` loop", "use a `while` loop for other steps")),
                Storage::Slice { .. } => Some(("a slice", "declare a new one with `let`")),
                Storage::ArrayParameter { .. } | Storage::Array { .. } => Some(array),
                Storage::Invalid => None,
            },
            None => match self.program.names.values.get(name) {
                Some(&Meaning::Global(global)) if globals[global].len.is_none() => {
                    let value = self.pop_as(globals[global].ty);
                    self.state.builder.add(Inst::write(Op::StoreGlobal, value, global));
                    return;
                }
                Some(Meaning::Global(_)) => Some(array),
                Some(Meaning::Invalid) => None,
                Some(_) => Some(("a constant", "declare it with `let` to make it a variable")),
                None => {
                    self.unknown_variable(at, name);
                    None
                }
            },
        };
        if let Some((what, mend)) = what {
            self.error_with_help(at, format!("cannot assign to `{}`: it is {what}", self.text(at)), Some(mend));
        }
        self.pop_as(INVALID);
    }

    pub fn discard(&mut self) {
        let value = self.pop_settled().value;
        self.state.builder.function.form.note_unused(value);
    }
}
