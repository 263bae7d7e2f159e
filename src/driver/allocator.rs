//! Makes running out of memory an ordinary failure of the command. Rust's default is to abort.

use std::alloc::{GlobalAlloc, Layout, System};

use super::signals;

/// The system's allocator, which ends the command with a message when it has nothing to give.
pub struct Allocator;

// SAFETY: each method passes its arguments to `System`, and returns that result or does not return.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs, here and below.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, new_size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        signals::fail_at_once(b"sic: error: out of memory\n");
    }
    block
}
