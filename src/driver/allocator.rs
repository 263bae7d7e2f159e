//! The command's memory: huge pages for large blocks, and an ordinary failure, not an abort, when there is none left.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, MREMAP_FIXED, MREMAP_MAYMOVE, PROT_READ, PROT_WRITE};

use super::signals;

/// One fault gives this much, where small pages would take a quarter of the time of compiling one giant function.
const HUGE_PAGE: usize = 2 << 20;
/// A block of this size or more is a mapping of its own. A smaller one would waste too much of its last page.
const LARGE: usize = 4 * HUGE_PAGE;

pub struct Allocator;

// SAFETY: a small block is `System`'s, and a large one is a private mapping of its size rounded up. The size in the
// layout tells the two apart. No type is aligned to more than a huge page.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LARGE { map(layout.size()) } else { granted(unsafe { System.alloc(layout) }) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LARGE { map(layout.size()) } else { granted(unsafe { System.alloc_zeroed(layout) }) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        unsafe {
            if layout.size().max(new_size) < LARGE {
                return granted(System.realloc(block, layout, new_size));
            }
            let new = self.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
            if layout.size().min(new_size) < LARGE {
                new.copy_from_nonoverlapping(block, layout.size().min(new_size));
                self.dealloc(block, layout);
                return new;
            }
            // Moving the pages to an aligned place keeps them huge, and copies nothing.
            let (old_len, new_len) = (rounded(layout.size()), rounded(new_size));
            if libc::mremap(block.cast(), old_len, new_len, MREMAP_MAYMOVE | MREMAP_FIXED, new) == MAP_FAILED {
                out_of_memory();
            }
            new
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout.size() >= LARGE {
            unsafe { libc::munmap(block.cast(), rounded(layout.size())) };
        } else {
            unsafe { System.dealloc(block, layout) }
        }
    }
}

fn rounded(size: usize) -> usize {
    size.next_multiple_of(HUGE_PAGE)
}

/// Zeroed memory that starts on a huge page.
fn map(size: usize) -> *mut u8 {
    let len = rounded(size);
    // SAFETY: it makes a new mapping with a huge page to spare, and gives back only the ends of that.
    unsafe {
        let mapping =
            libc::mmap(null_mut(), len + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if mapping == MAP_FAILED {
            out_of_memory();
        }
        let skipped = mapping.align_offset(HUGE_PAGE);
        let block = mapping.add(skipped);
        libc::munmap(mapping, skipped);
        libc::munmap(block.add(len), HUGE_PAGE - skipped);
        libc::madvise(block, len, libc::MADV_HUGEPAGE);
        block.cast()
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { out_of_memory() } else { block }
}

fn out_of_memory() -> ! {
    signals::fail_at_once(b"sic: error: out of memory\n")
}
