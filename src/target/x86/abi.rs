//! The System V calling convention.

use std::sync::atomic::Ordering::Relaxed;

use super::location::{Location, R8, R9, R10, R11, R12, R15, RAX, RBP, RBX, RCX, RDI, RDX, RSI, XMM0, XMM1};
use super::registers::{RegisterClass, RegisterSet};
use crate::ir::{Declaration, FunctionId, Inst, Linkage, Module, Op, Parameter, ParameterKind, Shapes, Type};

pub const CALLEE_SAVED: RegisterSet = RegisterSet::from_list(&[RBX, RBP]).with(RegisterSet::range(R12, R15));
pub const CALLER_SAVED: RegisterSet = RegisterSet::ALL.without(CALLEE_SAVED);

/// What a push, a return address or an argument takes on the stack.
pub const STACK_WORD: u32 = 8;
/// `rsp` is a multiple of this at a call.
pub const STACK_ALIGNMENT: u32 = 16;

const INTEGER_ARGUMENTS: [Location; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const SSE_ARGUMENT_COUNT: u32 = 8;
pub const ARGUMENT_REGISTER_COUNT: usize = INTEGER_ARGUMENTS.len() + SSE_ARGUMENT_COUNT as usize;

/// Where an indirect call has the address that it goes to.
pub const CALLEE_ADDRESS: Location = R11;

/// Where loaded code finds the limit of its stack, from `fs`. glibc keeps this word for gcc's split stacks.
pub const STACK_LIMIT_OFFSET: u32 = 0x70;

/// The number of a Linux system call, and then its arguments.
pub const SYSCALL_ARGUMENTS: [Location; 7] = [RAX, RDI, RSI, RDX, R10, R8, R9];

/// Where a function leaves its result.
#[inline(always)]
pub const fn result_register(ty: Type) -> Location {
    match RegisterClass::of(ty) {
        RegisterClass::Integer => RAX,
        RegisterClass::Sse => XMM0,
    }
}

/// Where a function leaves its second result.
pub fn second_result_register(first: Type, second: Type) -> Location {
    match RegisterClass::of(second) {
        class if class != RegisterClass::of(first) => result_register(second),
        RegisterClass::Integer => RDX,
        RegisterClass::Sse => XMM1,
    }
}

#[derive(Clone, Copy)]
pub enum Argument {
    Register(Location),
    /// At this offset from the caller's stack pointer.
    Stack(u32),
    /// The value is the address of a record, which itself lies on the stack.
    Record {
        offset: u32,
        size: u32,
    },
}

/// Places a call's arguments, in order. The default takes none of them for a record.
#[derive(Default)]
pub struct Arguments<'a> {
    /// The parameters that are still to be placed, if any may be a record on the stack.
    records: Option<(std::slice::Iter<'a, Parameter>, &'a Shapes)>,
    integer_count: usize,
    pub sse_count: u32,
    /// It saturates, at a size that no frame may have.
    pub stack_bytes: u32,
}

impl<'a> Arguments<'a> {
    #[inline(always)]
    pub fn of(module: &'a Module, function: FunctionId) -> Self {
        let records =
            module.has_stack_records.load(Relaxed).then(|| (module.parameters_of(function).iter(), &module.shapes));
        Arguments { records, ..Arguments::default() }
    }

    #[inline]
    pub fn next(&mut self, ty: Type) -> Argument {
        if let Some((parameters, shapes)) = &mut self.records
            && let Some(&Parameter { kind: ParameterKind::OnStack(record), .. }) = parameters.next()
        {
            std::hint::cold_path();
            let (size, alignment) = (shapes[record].size, shapes[record].alignment);
            self.take_stack(self.stack_bytes.wrapping_neg() % alignment);
            return Argument::Record { offset: self.take_stack(size.next_multiple_of(STACK_WORD)), size };
        }
        match RegisterClass::of(ty) {
            RegisterClass::Integer if self.integer_count < INTEGER_ARGUMENTS.len() => {
                self.integer_count += 1;
                Argument::Register(INTEGER_ARGUMENTS[self.integer_count - 1])
            }
            RegisterClass::Sse if self.sse_count < SSE_ARGUMENT_COUNT => {
                self.sse_count += 1;
                Argument::Register(Location::xmm(self.sse_count - 1))
            }
            RegisterClass::Integer | RegisterClass::Sse => Argument::Stack(self.take_stack(STACK_WORD)),
        }
    }

    #[inline]
    fn take_stack(&mut self, bytes: u32) -> u32 {
        let offset = self.stack_bytes;
        self.stack_bytes = offset.saturating_add(bytes);
        offset
    }
}

/// Where each argument of `function` begins, in a list of words: the integer registers, the SSE ones, and then the
/// stack. Also the length of that list.
pub fn argument_words(module: &Module, function: FunctionId) -> (Vec<usize>, usize) {
    let on_stack = |offset: u32| ARGUMENT_REGISTER_COUNT + (offset / STACK_WORD) as usize;
    let mut arguments = Arguments::of(module, function);
    let words = module.argument_types(function).map(|ty| match arguments.next(ty) {
        Argument::Register(_) if ty.is_float() => INTEGER_ARGUMENTS.len() + arguments.sse_count as usize - 1,
        Argument::Register(_) => arguments.integer_count - 1,
        Argument::Stack(offset) | Argument::Record { offset, .. } => on_stack(offset),
    });
    (words.collect(), on_stack(arguments.stack_bytes))
}

/// Where the two results of `function` are, in the list `rax`, `rdx`, `xmm0`, `xmm1`.
pub fn result_words(module: &Module, function: FunctionId) -> [usize; 2] {
    let Declaration { result, second_result, .. } = module.functions[function];
    let word = |register| [RAX, RDX, XMM0, XMM1].iter().position(|&it| it == register).expect("it holds a result");
    [result_register(result), second_result_register(result, second_result)].map(word)
}

/// Whether `call` leaves loaded code for an `extern` function, which the stack's limit must then show.
#[inline(always)]
pub fn is_marked(module: &Module, call: Inst) -> bool {
    module.is_loaded
        && matches!(call.op, Op::Call | Op::TailCall)
        && matches!(module.functions[call.callee()].linkage, Linkage::Imported | Linkage::Indirect)
}

#[inline(always)]
pub fn is_indirect(module: &Module, callee: FunctionId) -> bool {
    module.has_raw_pointers && module.functions[callee].linkage == Linkage::Indirect
}

/// How much `call` passes on the stack.
#[inline]
pub fn stack_bytes(module: &Module, call: Inst) -> u32 {
    let fits_registers = call.run().len() <= INTEGER_ARGUMENTS.len().min(SSE_ARGUMENT_COUNT as usize);
    if (fits_registers && !module.has_stack_records.load(Relaxed)) || !matches!(call.op, Op::Call | Op::TailCall) {
        return 0;
    }
    incoming_bytes(module, call.callee())
}

/// How much `function` is passed on the stack.
pub fn incoming_bytes(module: &Module, function: FunctionId) -> u32 {
    let mut arguments = Arguments::of(module, function);
    let count = module.parameters_of(function).len() - usize::from(is_indirect(module, function));
    module.argument_types(function).take(count).for_each(|ty| _ = arguments.next(ty));
    arguments.stack_bytes
}
