//! An exported function, as a Python callable.

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit, intern};
use sic::load::{self, Value};
use smallvec::SmallVec;

use crate::address::address_of;
use crate::argument::{Converter, scalar_value};
use crate::{errors, signature};

/// An exported function. It keeps its code loaded.
#[pyclass(frozen, weakref, module = "si_compiler")]
pub struct Function {
    function: load::Function,
    converters: Vec<Converter>,
    uses_streams: bool,
    /// What keeps the caller's `extern` functions alive.
    owners: Py<PyAny>,
    signature: PyOnceLock<Py<PyAny>>,
}

impl Function {
    pub fn new(function: load::Function, uses_streams: bool, owners: Py<PyAny>) -> Function {
        let converters = function.parameters().map(Converter::new).collect();
        Function { function, converters, uses_streams, owners, signature: PyOnceLock::new() }
    }

    /// The `Signature` of `si_compiler._signature`, which deals with NumPy and ctypes.
    fn signature<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyAny>> {
        let make =
            || py.import("si_compiler._signature")?.call_method1("Signature", signature::describe(&self.function));
        Ok(self.signature.get_or_try_init(py, || make().map(Bound::unbind))?.bind(py))
    }

    /// Names the parameter in a converter's error.
    #[cold]
    fn refusal(&self, py: Python, position: usize, error: PyErr) -> PyErr {
        let kind = error.get_type(py);
        let own_kinds = [py.get_type::<PyTypeError>(), py.get_type::<PyValueError>(), py.get_type::<PyOverflowError>()];
        match self.function.parameters().nth(position) {
            Some(parameter) if own_kinds.iter().any(|own| own.is(&kind)) => {
                let (name, fault) = (self.function.name(), error.value(py));
                PyErr::from_type(kind, format!("`{name}` takes `{parameter}`, but the argument {fault}"))
            }
            _ => error,
        }
    }

    fn result_object(&self, py: Python, value: Value) -> PyResult<Py<PyAny>> {
        match value {
            Value::Bool(value) => value.into_py_any(py),
            Value::I8(value) => value.into_py_any(py),
            Value::U8(value) => value.into_py_any(py),
            Value::I16(value) => value.into_py_any(py),
            Value::U16(value) => value.into_py_any(py),
            Value::I32(value) => value.into_py_any(py),
            Value::U32(value) => value.into_py_any(py),
            Value::I64(value) => value.into_py_any(py),
            Value::U64(value) => value.into_py_any(py),
            Value::F32(value) => value.into_py_any(py),
            Value::F64(value) => value.into_py_any(py),
            Value::Address(address) => address.into_py_any(py),
            Value::Struct(bytes) => Ok(self.signature(py)?.call_method1(intern!(py, "record_of"), (bytes,))?.unbind()),
            _ => Ok(py.None()),
        }
    }
}

#[pymethods]
impl Function {
    #[pyo3(signature = (*arguments))]
    #[expect(unsafe_code, reason = "lending buffers to the call")]
    fn __call__(&self, arguments: &Bound<PyTuple>) -> PyResult<Py<PyAny>> {
        let py = arguments.py();
        if arguments.len() != self.converters.len() || self.function.is_variadic() {
            // The library words the refusal.
            let refusal = self.function.call(&mut arguments.iter().map(|_| Value::Void).collect::<Vec<_>>());
            return Err(PyTypeError::new_err(refusal.err().map(|error| error.to_string())));
        }
        let (mut buffers, mut values) = (SmallVec::<[_; 8]>::new(), SmallVec::<[_; 8]>::new());
        for (position, (converter, object)) in self.converters.iter().zip(arguments.iter_borrowed()).enumerate() {
            let check_struct = |name: &str| self.signature(py)?.call_method1("check_items", (name, object)).map(drop);
            let value = match converter {
                &Converter::Scalar(scalar) => scalar_value(scalar, &object),
                // SAFETY: the tuple holds the object until the call is over.
                Converter::Buffer(rules) if let Some(memory) = unsafe { rules.known_array(&object) } => {
                    Ok(Value::Memory(memory))
                }
                Converter::Buffer(rules)
                    if rules.is_pointer
                        && let Some(address) = address_of(&object).transpose() =>
                {
                    address.map(Value::Address)
                }
                Converter::Buffer(rules) => rules.borrow(&object, check_struct).map(|buffer| {
                    // SAFETY: the rules have checked the buffer, and `buffers` outlives `values`.
                    let memory = unsafe { buffer.memory() };
                    buffers.push(buffer);
                    Value::Memory(memory)
                }),
            };
            values.push(value.map_err(|error| self.refusal(py, position, error))?);
        }
        if self.uses_streams {
            flush_stdout(py)?;
        }
        let mut call = || self.function.call(&mut values);
        let result = if self.function.is_short() { call() } else { py.detach(call) };
        self.result_object(py, result.map_err(errors::of_call)?)
    }

    /// The address of the code, for calls by C's convention. A trap in such a call ends the process.
    #[getter]
    pub fn address(&self) -> usize {
        self.function.address() as usize
    }

    /// A ctypes function, which keeps the code loaded. A trap in a call of it ends the process.
    #[getter]
    fn ctypes<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.get().signature(this.py())?.call_method1("c_function", (this.get().address(), this))
    }

    #[getter]
    fn __name__(&self) -> &str {
        self.function.name()
    }

    fn __repr__(&self) -> String {
        format!("<{}>", self.function)
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.owners)
    }
}

/// The program writes to the descriptor itself, so what Python has printed must go first.
fn flush_stdout(py: Python) -> PyResult<()> {
    let stdout = py.import(intern!(py, "sys"))?.getattr(intern!(py, "stdout"))?;
    if stdout.is_none() { Ok(()) } else { stdout.call_method0(intern!(py, "flush")).map(drop) }
}
