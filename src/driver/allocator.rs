//! The command's memory: huge pages for large blocks, and an ordinary failure, not an abort, when there is none left.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, MREMAP_FIXED, MREMAP_MAYMOVE, PROT_READ, PROT_WRITE};

use super::signals;

/// One fault gives this much, where small pages would take a quarter of the time of compiling one giant function.
const HUGE_PAGE: usize = 2 << 20;
/// A vector that grows by doubling gets huge pages from this size. A smaller one would waste too much of its last.
const LARGE_VECTOR: usize = 8 * HUGE_PAGE;

pub struct Allocator;

/// Has glibc map every block of 256 KiB or more. Left alone, it raises that threshold once such a block is freed, and
/// growing vectors then leave holes in its heap that add 4% to the peak memory.
pub fn keep_heap_small() {
    // SAFETY: it changes only where later blocks come from.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

// SAFETY: a block smaller than a huge page is `System`'s, and any other is a private mapping of its size rounded up.
// The size in the layout tells the two apart. No type is aligned to more than a huge page.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() < HUGE_PAGE { granted(unsafe { System.alloc(layout) }) } else { map_huge(layout.size()) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.size() < HUGE_PAGE {
            granted(unsafe { System.alloc_zeroed(layout) })
        } else {
            map_huge(layout.size())
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        unsafe {
            let new = match (layout.size() < HUGE_PAGE, new_size < HUGE_PAGE) {
                (true, true) => return granted(System.realloc(block, layout, new_size)),
                (false, true) => self.alloc(Layout::from_size_align_unchecked(new_size, layout.align())),
                (_, false) => map(new_size),
            };
            let is_moved = layout.size().min(new_size) >= HUGE_PAGE;
            // Moving the pages to an aligned place keeps them huge, and copies nothing.
            let (old_len, new_len, flags) = (rounded(layout.size()), rounded(new_size), MREMAP_MAYMOVE | MREMAP_FIXED);
            if is_moved && libc::mremap(block.cast(), old_len, new_len, flags, new) == MAP_FAILED {
                out_of_memory();
            }
            if new_size >= LARGE_VECTOR || (new_size >= HUGE_PAGE && new_size > 2 * layout.size()) {
                libc::madvise(new.cast(), new_len, libc::MADV_HUGEPAGE);
            }
            if !is_moved {
                new.copy_from_nonoverlapping(block, layout.size().min(new_size));
                self.dealloc(block, layout);
            }
            new
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout.size() < HUGE_PAGE {
            unsafe { System.dealloc(block, layout) }
        } else {
            unsafe { libc::munmap(block.cast(), rounded(layout.size())) };
        }
    }
}

fn map_huge(size: usize) -> *mut u8 {
    let block = map(size);
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(block.cast(), rounded(size), libc::MADV_HUGEPAGE) };
    block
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
        block.cast()
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { out_of_memory() } else { block }
}

fn out_of_memory() -> ! {
    signals::fail_at_once(b"sic: error: out of memory\n")
}
