//! The memory that a Python object lends. PyO3's own type refuses the buffers of ctypes, which have no strides.
#![expect(unsafe_code, reason = "the buffer protocol")]

use std::ffi::{CStr, c_char};

use pyo3::ffi;
use pyo3::prelude::*;
use sic::load::{Memory, Scalar};

pub struct Buffer<'py> {
    /// It may point into itself, so it must not move.
    view: Box<ffi::Py_buffer>,
    _attached: Python<'py>,
}

impl<'py> Buffer<'py> {
    pub fn of(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        let mut view = Box::new(ffi::Py_buffer::new());
        // SAFETY: both pointers are valid.
        match unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &mut *view, ffi::PyBUF_RECORDS_RO) } {
            0 => Ok(Buffer { view, _attached: object.py() }),
            _ => Err(PyErr::fetch(object.py())),
        }
    }

    pub fn is_c_contiguous(&self) -> bool {
        // SAFETY: the view is filled in.
        unsafe { ffi::PyBuffer_IsContiguous(&*self.view, b'C' as c_char) != 0 }
    }

    pub fn shape(&self) -> &[usize] {
        match self.view.ndim {
            // SAFETY: the request was for a shape, which has a length, never negative, for each dimension.
            count @ 1.. => unsafe { std::slice::from_raw_parts(self.view.shape.cast(), count as usize) },
            _ => &[],
        }
    }

    /// In the notation of the module `struct`.
    pub fn format(&self) -> &[u8] {
        // SAFETY: a format ends in a zero, and lives as long as its view.
        if self.view.format.is_null() { b"B" } else { unsafe { CStr::from_ptr(self.view.format) }.to_bytes() }
    }

    pub fn item_size(&self) -> usize {
        self.view.itemsize as usize
    }

    /// The type of each item, if that is a scalar in native byte order.
    pub fn scalar(&self) -> Option<Scalar> {
        let ([code] | [b'@' | b'=' | b'<', code]) = *self.format() else { return None };
        let by_size = match code {
            b'?' => return Some(Scalar::Bool),
            b'f' => return Some(Scalar::F32),
            b'd' => return Some(Scalar::F64),
            b'b' | b'h' | b'i' | b'l' | b'q' | b'n' => [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64],
            b'c' | b'B' | b'H' | b'I' | b'L' | b'Q' | b'N' => [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64],
            _ => return None,
        };
        by_size.get(self.item_size().checked_ilog2()? as usize).copied()
    }

    /// Its value, if it is one of the pointers of ctypes: to a type, `void`, text, wide text or a function.
    pub fn held_address(&self) -> Option<usize> {
        let is_pointer = matches!(self.format(), [b'&' | b'X', ..] | [b'<', b'P' | b'z' | b'Z']);
        let is_single = self.view.ndim == 0 && self.view.len as usize == size_of::<usize>();
        // SAFETY: the view has that many bytes.
        (is_pointer && is_single).then(|| unsafe { self.view.buf.cast::<usize>().read_unaligned() })
    }

    /// # Safety
    /// It must be contiguous, hold values of the parameter's type, and outlive the result.
    pub unsafe fn memory<'a>(&self) -> Memory<'a> {
        // SAFETY: the exporter keeps the bytes in place until the view is released.
        unsafe { Memory::from_raw(self.view.buf.cast(), self.view.len as usize, self.view.readonly == 0) }
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: the view is filled in, and this thread is attached.
        unsafe { ffi::PyBuffer_Release(&mut *self.view) };
    }
}
