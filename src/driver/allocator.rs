//! The command's memory: huge pages for large blocks, and an ordinary failure, not an abort, when there is none left.

#![expect(unsafe_code, reason = "a global allocator")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, MREMAP_FIXED, MREMAP_MAYMOVE, PROT_READ, PROT_WRITE};

use super::signals;

/// One page fault maps this much. With small pages, faults take a quarter of the time of compiling a giant function.
const HUGE_PAGE: usize = 2 << 20;
/// A multiple of every system's small page. A mapping's length is rounded up only to this, so the kernel gives small
/// pages to its last part, and a block that is filled wastes nothing.
const SMALL_PAGES: usize = 64 << 10;
/// A vector that grows by doubling gets huge pages from this size. A smaller one would waste too much of its last page.
const LARGE_VECTOR: usize = 8 * HUGE_PAGE;
/// glibc maps a block of this size or more, and takes a smaller one from its heap.
#[cfg(target_env = "gnu")]
const MMAP_THRESHOLD: libc::c_int = 256 << 10;

pub struct Allocator;

/// Fixes glibc's threshold for mapping a block. Left alone, glibc raises it once such a block is freed, and growing
/// vectors then leave holes in its heap that add 4% to the peak memory.
///
/// Under a limit on address space, threads share one heap, since glibc would reserve 64 MiB for each.
pub fn keep_heap_small() {
    // SAFETY: it changes only where later blocks come from.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, MMAP_THRESHOLD);
        if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

// SAFETY: a block smaller than a huge page is `System`'s, and any other is a private mapping of its size rounded up.
// The size in the layout tells the two apart. No type is aligned to more than a huge page.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() < HUGE_PAGE {
            // SAFETY: the caller's promises about `layout` are those that `System` needs.
            non_null_or_exit(unsafe { System.alloc(layout) })
        } else {
            map_huge(layout.size())
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.size() < HUGE_PAGE {
            // SAFETY: as for `alloc`.
            non_null_or_exit(unsafe { System.alloc_zeroed(layout) })
        } else {
            map_huge(layout.size())
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller promises that `block` has `layout`, whose size says where it came from. `new` is a fresh
        // block of `new_size`, so neither the copy nor the remapping overlaps anything in use.
        unsafe {
            let new = match (layout.size() < HUGE_PAGE, new_size < HUGE_PAGE) {
                (true, true) => return non_null_or_exit(System.realloc(block, layout, new_size)),
                (false, true) => self.alloc(Layout::from_size_align_unchecked(new_size, layout.align())),
                (_, false) => map(new_size),
            };
            let is_remapped = layout.size().min(new_size) >= HUGE_PAGE;
            // Moving the pages to an aligned place keeps them huge, and copies nothing.
            let (old_len, new_len, flags) =
                (whole_pages(layout.size()), whole_pages(new_size), MREMAP_MAYMOVE | MREMAP_FIXED);
            if is_remapped && libc::mremap(block.cast(), old_len, new_len, flags, new) == MAP_FAILED {
                out_of_memory();
            }
            // A block that more than doubles is being reserved for a known size, so it is likely to be filled.
            if new_size >= LARGE_VECTOR || (new_size >= HUGE_PAGE && new_size > 2 * layout.size()) {
                libc::madvise(new.cast(), new_len, libc::MADV_HUGEPAGE);
            }
            if !is_remapped {
                new.copy_from_nonoverlapping(block, layout.size().min(new_size));
                self.dealloc(block, layout);
            }
            new
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout.size() < HUGE_PAGE {
            // SAFETY: a block of this size came from `System`.
            unsafe { System.dealloc(block, layout) }
        } else {
            // SAFETY: a block of this size is a whole mapping, which the caller no longer uses.
            unsafe { libc::munmap(block.cast(), whole_pages(layout.size())) };
        }
    }
}

fn map_huge(size: usize) -> *mut u8 {
    let block = map(size);
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(block.cast(), whole_pages(size), libc::MADV_HUGEPAGE) };
    block
}

fn whole_pages(size: usize) -> usize {
    size.next_multiple_of(SMALL_PAGES)
}

/// Zeroed memory that starts on a huge page.
fn map(size: usize) -> *mut u8 {
    let len = whole_pages(size);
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

fn non_null_or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() { out_of_memory() } else { block }
}

fn out_of_memory() -> ! {
    signals::exit_with_error(b"sic: error: out of memory\n")
}
