//! The objects that stand for the value of one of C's pointers, rather than for what it points to.

use pyo3::exceptions::PyOverflowError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyInt};

use crate::buffer::Buffer;
use crate::function::Function;

/// `None` if the object is to lend its memory. An error's message follows the words "the argument".
pub fn address_of(object: &Bound<PyAny>) -> PyResult<Option<usize>> {
    if object.is_none() {
        return Ok(Some(0));
    }
    if let Ok(function) = object.cast::<Function>() {
        return Ok(Some(function.get().address()));
    }
    if is_integer(object)? {
        return object.extract().map(Some).map_err(|_| PyOverflowError::new_err("is out of range"));
    }
    Ok(Buffer::of(object).ok().and_then(|buffer| buffer.held_address()))
}

/// NumPy's integers lend memory too, and its arrays have an `__index__`.
fn is_integer(object: &Bound<PyAny>) -> PyResult<bool> {
    let (py, ty) = (object.py(), object.get_type());
    Ok(match object.is_instance_of::<PyInt>() {
        true => !object.is_instance_of::<PyBool>(),
        false => !ty.hasattr(intern!(py, "__len__"))? && ty.hasattr(intern!(py, "__index__"))?,
    })
}
