//! The walk over a body's nodes, which hands each to the part that lowers it.

use super::arguments::Arguments;
use super::branches::Branches;
use super::condition::Conditions;
use super::constant::Constants;
use super::context::Context;
use super::declaration::Declarations;
use super::initialiser::Initialisers;
use super::loops::Loops;
use super::operand::{Class, Operand};
use super::operands::Operands;
use super::returns::Returns;
use super::scopes::Scopes;
use super::switch::Switches;
use super::types::{Scalar, Type};
use super::written::{Written, is_constant_length};
use super::{call, element, field, literal, operator, parameters, place, variable};
use crate::front::si::syntax::{Kind, Node, Role};
use crate::ir::{self, FunctionId, Inst, Part, ShapeId};

/// What lasts from one piece of a body to the next. The direct path shares the parts that outlive a statement.
#[derive(Default)]
pub struct Checker {
    pub scopes: Scopes,
    pub branches: Branches,
    pub loops: Loops,
    pub returns: Returns,
    switches: Switches,
    declarations: Declarations,
    initialisers: Initialisers,
    operands: Operands,
    conditions: Conditions,
    arguments: Arguments,
    constants: Constants,
    /// The bytes of the last string literal.
    string: Vec<u8>,
}

impl Checker {
    /// Forgets the last body, which an error may have cut short anywhere.
    pub fn clear(&mut self) {
        self.scopes.clear();
        self.branches.clear();
        self.loops.clear();
        self.switches.clear();
        self.declarations.clear();
        self.initialisers.clear();
        self.operands.clear();
        self.conditions.clear();
        self.arguments.clear();
    }

    pub fn begin_function(&mut self, cx: &mut Context, function: FunctionId) {
        self.clear();
        let top_level = cx.outer.top_level;
        let signature = top_level.signature(function);
        self.returns = Returns::new(function, signature.result);
        let has_small_structs = parameters::bind(cx, &mut self.scopes, function, top_level.parameters(signature));
        self.scopes.end_parameters();
        if has_small_structs && cx.builder.function().region.part != Part::Later {
            parameters::gather(cx, &mut self.scopes, function);
        }
    }

    /// The size of all the arrays that have been declared since the function began.
    pub fn array_bytes(&self) -> u64 {
        self.declarations.array_bytes
    }

    /// Lowers the context's nodes. If `with_positions`, each instruction records its source position.
    pub fn statements(&mut self, cx: &mut Context, with_positions: bool) {
        self.scopes.begin_nodes(cx);
        self.walk(cx, with_positions);
    }

    /// The bits of the constant expression of type `ty` that the context's nodes are, unless it has an error.
    pub fn constant(&mut self, cx: &mut Context, ty: Scalar) -> Option<u64> {
        self.constants.begin(cx, &self.operands);
        self.walk(cx, false);
        self.constants.end(cx, &mut self.operands, ty)
    }

    /// As [`Checker::constant`], for a value or a list of any `shape`. It says whether there is a result.
    pub fn evaluate(&mut self, cx: &mut Context, shape: ShapeId) -> bool {
        self.constants.begin(cx, &self.operands);
        // The result is the one element of a list, which begins the frame.
        self.initialisers.begin_list(cx.builder.temporary_array(cx.shapes().size(shape)), shape, 1);
        self.walk(cx, false);
        let last = cx.nodes.len() as u32 - 1;
        if cx.nodes[last as usize].role != Role::EndList {
            self.initialisers.store_part(cx, &mut self.operands);
        }
        self.initialisers.end_list(cx, last);
        self.constants.run(cx, &self.operands, last).is_some()
    }

    /// The bytes of that result, and perhaps more.
    pub fn evaluated(&self) -> &[u8] {
        &self.constants.machine.frame
    }

    /// The type that the context's nodes are.
    pub fn written_type(&mut self, cx: &mut Context) -> Written {
        self.walk(cx, false);
        self.declarations.take_written()
    }

    #[inline(never)]
    fn walk(&mut self, cx: &mut Context, with_positions: bool) {
        for (at, &node) in (0..).zip(cx.nodes) {
            self.node(cx, at, node);
            if cx.in_constant {
                continue;
            }
            if node.role.ends_expressions() {
                cx.builder.release_temporary_arrays();
            }
            if with_positions {
                cx.builder.set_position(node.start);
            }
            // One statement can hold a million errors.
            if cx.has_enough_problems() {
                return;
            }
        }
    }

    #[inline(always)]
    fn node(&mut self, cx: &mut Context, at: u32, node: Node) {
        let Checker { scopes, branches, loops, returns, switches, declarations, .. } = self;
        let Checker { initialisers, operands, conditions, arguments, constants, string, .. } = self;
        let token = node.token();
        match node.role {
            Role::Variable => variable::read(cx, operands, scopes, at, token),
            Role::Integer => operands.push_integer(cx, at, node, false),
            Role::NegativeInteger => operands.push_integer(cx, at, node, true),
            Role::Float => operands.push_literal(cx, at, Class::FloatLiteral),
            Role::String => push_string(cx, operands, string, at),
            Role::Boolean => {
                let value = cx.builder.constant(ir::Type::Bool, (node.kind == Kind::True).into());
                operands.push(at, Operand::scalar(Scalar::Bool, value));
            }
            Role::Binary => operator::binary(cx, operands, at, node.kind),
            Role::Unary if node.kind == Kind::Bang => conditions.not(cx, operands, at),
            Role::Unary => operator::unary(cx, operands, at, node.kind),
            Role::Cast | Role::CastLiteral => operator::cast(cx, operands, at, node),
            Role::LogicalLeft => conditions.logical_left(cx, operands, node),
            Role::Logical => conditions.logical(cx, operands, at, node),
            Role::Question => conditions.begin_first_arm(cx, operands),
            Role::Otherwise => conditions.begin_second_arm(cx, operands),
            Role::Conditional => conditions.end_conditional(cx, operands, at),
            Role::Arguments => arguments.open(operands, at),
            Role::Argument => arguments.end_argument(cx, operands, at),
            Role::Call => call::call(cx, operands, arguments, scopes, at, node),
            Role::Index => {
                let element = element::pop_element(cx, operands, at);
                place::read(cx, operands, at, element);
            }
            Role::Field => {
                let field = field::pop_field(cx, operands, at);
                place::read(cx, operands, at, field);
            }
            Role::OpenBound => element::open_bound(operands, at),
            Role::Slice => element::slice(cx, operands, at),

            Role::Struct | Role::InnerStruct => {
                initialisers.begin_struct(cx, operands, at, node.role == Role::InnerStruct)
            }
            Role::FieldName => initialisers.name_field(cx, at),
            Role::EndStruct => initialisers.end_struct(cx, operands, at),
            Role::List if initialisers.is_any_open() => initialisers.begin_inner_list(cx, at),
            Role::List => declarations.begin_list(cx, initialisers, at),
            Role::EndList => initialisers.end_list(cx, at),
            Role::Element => initialisers.store_part(cx, operands),

            Role::TypeName => declarations.written = Some(Written::named(cx, at, token)),
            Role::SliceType => declarations.written = Some(declarations.take_written().slice(cx, at, node)),
            Role::Length if !is_constant_length(cx, scopes, at) => {}
            Role::Constant | Role::Length => constants.begin(cx, operands),
            Role::ArrayType => {
                declarations.written = Some(declarations.take_written().array(cx, operands, constants, at, node));
            }
            Role::Let => declarations.let_value(cx, operands, scopes, at, token),
            Role::LetZero => declarations.let_zero(cx, scopes, at, token),
            Role::LetList => declarations.let_list(cx, scopes, token),
            Role::Assign => variable::assign(cx, operands, scopes, at, token),
            Role::Place | Role::ReadPlace => {
                let element = element::pop_element(cx, operands, at);
                place::begin_assignment(cx, operands, at, element, node.role == Role::ReadPlace);
            }
            Role::FieldPlace | Role::ReadFieldPlace => {
                let field = field::pop_field(cx, operands, at);
                place::begin_assignment(cx, operands, at, field, node.role == Role::ReadFieldPlace);
            }
            Role::AssignElement => place::end_assignment(cx, operands),
            Role::Discard => {
                let value = operands.pop_settled(cx).value;
                cx.builder.discard(value);
            }
            Role::Return => {
                let terminator = returns.pop_value(cx, operands, at);
                Returns::leave(cx, scopes, at, terminator);
            }
            Role::ReturnVoid => {
                let terminator = returns.no_value(cx, at);
                Returns::leave(cx, scopes, at, terminator);
            }
            Role::Label => loops.set_label(token),
            Role::Break | Role::Continue => loops.leave_iteration(cx, scopes, switches, at, node),

            Role::Block => scopes.open(cx.builder),
            Role::If => {
                let test = conditions.pop_test(cx, operands);
                branches.begin_if(cx.builder, scopes, test);
            }
            Role::Else => branches.begin_else(cx.builder, scopes),
            Role::ElseIf => {
                let test = conditions.pop_test(cx, operands);
                branches.begin_else_if(cx.builder, test);
            }
            Role::While => loops.begin_while(cx, scopes),
            Role::WhileBody => {
                let test = conditions.pop_test(cx, operands);
                loops.begin_while_body(cx.builder, scopes, test);
            }
            Role::Forever => loops.begin_forever(cx, scopes),
            Role::For => loops.begin_for(cx, operands, scopes, at, token),
            Role::Switch => switches.begin(cx, operands, arguments, at),
            Role::CaseValue => switches.case_value(cx, operands, constants),
            Role::Case => switches.begin_case(cx.builder, scopes, node.kind == Kind::Else),
            Role::EndBlock => scopes.end_bare_block(cx, at),
            Role::EndIf => branches.end_if(cx, scopes, at),
            Role::EndLoop => loops.end(cx.builder, scopes),
            Role::EndCase => switches.end_case(cx.builder, scopes),
            Role::EndSwitch => switches.end(cx, scopes),
            Role::EndFunction => returns.end_function(cx, scopes),
        }
    }
}

fn push_string(cx: &mut Context, operands: &mut Operands, bytes: &mut Vec<u8>, at: u32) {
    match literal::define_string(cx.outer.module, cx.file, cx.span(at), bytes) {
        Ok(_) if cx.refuses_in_constant(at, "a string") => operands.push_error(at),
        Ok((id, len)) => {
            operands.push(at, Operand::with_known_length(cx.builder, Type::STRING, Inst::string_address(id), len));
        }
        Err(problem) => {
            cx.report(problem);
            operands.push_error(at);
        }
    }
}
