//! An exported function of a loaded program.

use std::fmt;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::error::CallError;
use super::guard;
use super::pages::Pages;
use super::signature::{Parameter, Signature};
use super::streams;
use super::turn::Turn;
use super::types::{Type, TypeTable};
use super::value::{Value, Word};

/// What a library and its functions share.
pub(super) struct Loaded {
    pub pages: Pages,
    pub exports: Vec<Export>,
    pub types: TypeTable,
    /// For a program with variables.
    pub turn: Option<Turn>,
    pub prints_through_libc: bool,
}

impl Loaded {
    /// Runs loaded code, so that what it prints keeps its place among what the host does.
    #[inline]
    pub fn with_streams_in_order<T>(&self, run: impl FnOnce() -> T) -> T {
        let flush = || self.prints_through_libc.then(streams::flush_host_output);
        flush();
        let result = run();
        flush();
        result
    }
}

pub(super) struct Export {
    pub name: Box<str>,
    /// In the text.
    pub offset: u32,
    pub signature: Signature,
    pub is_short: bool,
}

/// An exported function, which keeps its library loaded. It displays as its signature in Si.
#[derive(Clone)]
pub struct Function {
    loaded: Arc<Loaded>,
    index: usize,
}

impl Function {
    pub(super) fn new(loaded: &Arc<Loaded>, index: usize) -> Function {
        Function { loaded: loaded.clone(), index }
    }

    fn export(&self) -> &Export {
        &self.loaded.exports[self.index]
    }

    pub fn name(&self) -> &str {
        &self.export().name
    }

    pub fn parameters(&self) -> impl ExactSizeIterator<Item = Parameter<'_>> {
        self.export().signature.parameters.iter().map(|parameter| parameter.describe(&self.loaded.types))
    }

    /// Whether it is a function of C whose parameters end in `...`. Only its [address](Function::address) can call it.
    pub fn is_variadic(&self) -> bool {
        self.export().signature.is_variadic
    }

    /// `None` if it returns nothing.
    pub fn result(&self) -> Option<Type<'_>> {
        self.export().signature.result.map(|ty| self.loaded.types.get(ty))
    }

    /// For calls by C's convention, as its header would declare it. Those are not guarded: they do not take turns, and
    /// a trap in one ends the process.
    pub fn address(&self) -> *const () {
        self.loaded.pages.address_of(self.export().offset)
    }

    /// Whether a call always ends within microseconds, and waits for nothing.
    #[doc(hidden)]
    pub fn is_short(&self) -> bool {
        self.export().is_short
    }

    /// Calls it on this thread. If the program has global variables, calls from different threads take turns.
    ///
    /// # Errors
    /// The arguments do not fit, or the code traps or calls `exit`. Its arrays of run-time length are then freed.
    /// What it has written to globals and to the arguments stays.
    pub fn call(&self, arguments: &mut [Value]) -> Result<Value<'static>, CallError> {
        let (Signature { parameters, result_words, word_count, .. }, types) =
            (&self.export().signature, &self.loaded.types);
        if self.is_variadic() {
            return Err(CallError::Arguments(format!(
                "`{}` is variadic, so only its address can call it",
                self.name()
            )));
        }
        if arguments.len() != parameters.len() {
            let plural = if parameters.len() == 1 { "" } else { "s" };
            let (name, wanted, given) = (self.name(), parameters.len(), arguments.len());
            return Err(CallError::Arguments(format!("`{name}` takes {wanted} argument{plural}, not {given}")));
        }
        let mut words: SmallVec<[Word; 24]> = smallvec![Word::zeroed(); *word_count];
        for (parameter, argument) in parameters.iter().zip(arguments) {
            parameter.pass(argument, types, &mut words).map_err(|fault| {
                let (name, parameter) = (self.name(), parameter.describe(types));
                CallError::Arguments(format!("`{name}` takes `{parameter}`, but the argument {fault}"))
            })?;
        }
        let Some(ty) = self.result() else { return self.enter(&words).map(|_| Value::Void) };
        let struct_of =
            |words: &[u64]| Value::Struct(words.iter().flat_map(|word| word.to_le_bytes()).take(ty.size()).collect());
        let Some(result_words) = result_words else {
            let mut result = vec![0_u64; ty.size().div_ceil(size_of::<u64>())];
            words[0] = Word::new(result.as_mut_ptr().expose_provenance() as u64);
            return self.enter(&words).map(|_| struct_of(&result));
        };
        let registers = self.enter(&words)?;
        let result = result_words.map(|word| registers[word]);
        Ok(match ty.scalar() {
            Some(scalar) => Value::from_word(scalar, result[0]),
            None if ty.is_pointer() => Value::Address(result[0] as usize),
            None => struct_of(&result),
        })
    }

    #[expect(unsafe_code, reason = "calling machine code")]
    fn enter(&self, words: &[Word]) -> Result<[u64; 4], CallError> {
        let _turn = self.loaded.turn.as_ref().map(Turn::take);
        // SAFETY: `call` has checked each argument against its parameter, and Si checks each index. Whoever loaded
        // anything else has vouched for its calls.
        self.loaded.with_streams_in_order(|| unsafe { guard::call(self.address().addr(), words) })
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parameters: Vec<String> = self.parameters().map(|parameter| parameter.to_string()).collect();
        parameters.extend(self.is_variadic().then(|| "...".into()));
        write!(f, "fn {}({})", self.name(), parameters.join(", "))?;
        self.result().iter().try_for_each(|ty| write!(f, ": {ty}"))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
