//! Checks a Python object against a parameter. The library checks lengths, alignment and writability.

use std::sync::OnceLock;

use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyInt, PyTuple};
use sic::load::{Memory, Parameter, Passing, Scalar, TypeKind, Value};

use crate::buffer::Buffer;
use crate::ndarray::ArrayKind;
use crate::signature::{name_of, without_arrays};

/// An error's message here follows the words "the argument".
pub enum Converter {
    Scalar(Scalar),
    Buffer(BufferRules),
}

pub struct BufferRules {
    item: Item,
    /// The last lengths of the buffer's shape. Those before them count the elements.
    element_shape: Vec<usize>,
    is_array: bool,
    /// Whether an address will do instead.
    pub is_pointer: bool,
    /// Of the first argument that fitted, if that was NumPy's.
    known_arrays: PyOnceLock<Option<ArrayKind>>,
}

enum Item {
    Scalar(Scalar),
    /// C's `char` and `_Bool` are known only by their size.
    Byte,
    /// A type of C whose parts are not known.
    Any,
    /// The first format that proved to fit spares its like the check, which is in Python.
    Struct {
        name: String,
        size: usize,
        known_format: OnceLock<Vec<u8>>,
    },
}

impl Converter {
    pub fn new(parameter: Parameter) -> Converter {
        let (innermost, element_shape) = without_arrays(parameter.ty);
        let is_pointer = matches!(parameter.passing, Passing::Pointer { .. });
        let item = match innermost.kind() {
            TypeKind::Scalar(scalar) if parameter.passing == Passing::Value => return Converter::Scalar(scalar),
            TypeKind::Scalar(_) if is_pointer && innermost.size() == 1 => Item::Byte,
            TypeKind::Scalar(scalar) => Item::Scalar(scalar),
            TypeKind::Void | TypeKind::Struct { name: "", .. } => Item::Any,
            _ => Item::Struct { name: name_of(innermost), size: innermost.size(), known_format: OnceLock::new() },
        };
        let is_array = matches!(parameter.passing, Passing::Array { .. });
        Converter::Buffer(BufferRules { item, element_shape, is_array, is_pointer, known_arrays: PyOnceLock::new() })
    }
}

pub fn scalar_value(scalar: Scalar, object: &Bound<PyAny>) -> PyResult<Value<'static>> {
    let narrow = |wide: f64| match wide as f32 {
        narrow if narrow.is_infinite() && wide.is_finite() => Err(PyOverflowError::new_err(())),
        narrow => Ok(Value::F32(narrow)),
    };
    let value = match scalar {
        Scalar::Bool => object.extract().map(Value::Bool),
        Scalar::I8 => object.extract().map(Value::I8),
        Scalar::U8 => object.extract().map(Value::U8),
        Scalar::I16 => object.extract().map(Value::I16),
        Scalar::U16 => object.extract().map(Value::U16),
        Scalar::I32 => object.extract().map(Value::I32),
        Scalar::U32 => object.extract().map(Value::U32),
        Scalar::I64 => object.extract().map(Value::I64),
        Scalar::U64 => object.extract().map(Value::U64),
        Scalar::F32 => real(object).and_then(narrow),
        Scalar::F64 => real(object).map(Value::F64),
        _ => Err(wrong_type(object)),
    };
    value.map_err(|error| match object.py() {
        py if error.is_instance_of::<PyOverflowError>(py) => PyOverflowError::new_err("is out of range"),
        py if error.is_instance_of::<PyTypeError>(py) => wrong_type(object),
        _ => error,
    })
}

/// Python's own conversion would drop the imaginary part of NumPy's numbers, parse its strings, and round to infinity.
fn real(object: &Bound<PyAny>) -> PyResult<f64> {
    if object.is_instance_of::<PyFloat>() || object.is_instance_of::<PyInt>() {
        return object.extract();
    }
    let kind = object
        .getattr(intern!(object.py(), "dtype"))
        .and_then(|dtype| dtype.getattr(intern!(object.py(), "kind"))?.extract());
    if kind.is_ok_and(|kind: char| !"fiub".contains(kind)) {
        return Err(wrong_type(object));
    }
    let value: f64 = object.extract()?;
    if value.is_infinite() && object.ne(value)? { Err(PyOverflowError::new_err(())) } else { Ok(value) }
}

impl BufferRules {
    /// A short cut, which declines any object that is not like an earlier one.
    ///
    /// # Safety
    /// The object must outlive the result.
    #[expect(unsafe_code, reason = "lending an array to the call")]
    pub unsafe fn known_array<'a>(&self, object: &Bound<PyAny>) -> Option<Memory<'a>> {
        // SAFETY: `borrow` has checked the dtype.
        unsafe { self.known_arrays.get(object.py())?.as_ref()?.memory(object, |shape| self.takes_shape(shape)) }
    }

    fn takes_shape(&self, shape: &[usize]) -> bool {
        shape.len() >= self.element_shape.len() + usize::from(self.is_array)
            && self.element_shape.iter().rev().zip(shape.iter().rev()).all(|(wanted, given)| wanted == given)
    }

    /// `check_struct` is given the name of a struct that the object's items must match.
    pub fn borrow<'py>(
        &self,
        object: &Bound<'py, PyAny>,
        check_struct: impl FnOnce(&str) -> PyResult<()>,
    ) -> PyResult<Buffer<'py>> {
        // NumPy's `float64` lends itself.
        if self.is_pointer && object.is_instance_of::<PyFloat>() {
            return Err(wrong_type(object));
        }
        let buffer = Buffer::of(object).map_err(|error| match error.is_instance_of::<PyTypeError>(object.py()) {
            true => wrong_type(object),
            false => PyTypeError::new_err(format!("lends no buffer: {}", error.value(object.py()))),
        })?;
        let format = buffer.format();
        match &self.item {
            &Item::Scalar(wanted) if buffer.scalar() == Some(wanted) => {}
            Item::Byte if buffer.item_size() == 1 => {}
            // An array of objects holds references.
            Item::Any if format != b"O" => {}
            Item::Scalar(_) | Item::Byte | Item::Any => return Err(wrong_items(&buffer)),
            Item::Struct { .. } if format.starts_with(b"&") => return Err(wrong_type(object)),
            Item::Struct { size, known_format, .. }
                if buffer.item_size() == *size && known_format.get().is_some_and(|known| known == format) => {}
            Item::Struct { name, known_format, .. } => {
                check_struct(name)?;
                // ctypes describes some structs as bytes.
                if format.starts_with(b"T{") {
                    known_format.get_or_init(|| format.into());
                }
            }
        }
        let shape = buffer.shape();
        if !self.takes_shape(shape) {
            let shape = PyTuple::new(object.py(), shape)?;
            return Err(PyValueError::new_err(format!("has the shape {shape}")));
        }
        if !buffer.is_c_contiguous() {
            return Err(PyValueError::new_err("is not C-contiguous"));
        }
        self.known_arrays.get_or_init(object.py(), || ArrayKind::of(object, buffer.item_size()));
        Ok(buffer)
    }
}

fn wrong_items(buffer: &Buffer) -> PyErr {
    PyTypeError::new_err(match (buffer.scalar(), buffer.format()) {
        (Some(scalar), _) => format!("holds the type `{scalar}`"),
        (_, [b'>' | b'!', ..]) => "is not in native byte order".into(),
        (_, format) => format!("holds items of the format `{}`", String::from_utf8_lossy(format)),
    })
}

fn wrong_type(object: &Bound<PyAny>) -> PyErr {
    object.get_type().name().map_or_else(|error| error, |name| PyTypeError::new_err(format!("is of type `{name}`")))
}
