//! A host whose reads and writes fail, or would block.

use wasmi::{Caller, Error, TrapCode};

use crate::compile;
use crate::host::{Host, imports};

const WASI: &str = "wasi_snapshot_preview1";
const AGAIN: i32 = 6;
const INTERRUPTED: i32 = 27;
const IO: i32 = 29;

const READER: &str = "pub fn count(): int { let buffer: [byte; 2]; return read(buffer); }";

/// Each `fd_read` gives the next of `errnos`, with one byte for a 0. Every other `fd_write` would block.
fn host(module: &[u8], errnos: &'static [i32]) -> Host {
    let (reads, writes) = (std::sync::Mutex::new(errnos.iter()), std::sync::Mutex::new([AGAIN, 0].into_iter().cycle()));
    let memory = |caller: &Caller<Vec<u8>>| caller.get_export("memory").unwrap().into_memory().unwrap();
    let read = move |mut caller: Caller<Vec<u8>>, _: u32, _: u32, _: u32, count_at: u32| {
        memory(&caller).write(&mut caller, count_at as usize, &1_u32.to_le_bytes()).unwrap();
        *reads.lock().unwrap().next().unwrap()
    };
    let write = move |mut caller: Caller<Vec<u8>>, _: u32, vector: u32, _: u32, _: u32| {
        let (bytes, written) = memory(&caller).data_and_store_mut(&mut caller);
        let [start, len] = [0, 4].map(|at| u32::from_le_bytes(*bytes[vector as usize + at..].first_chunk().unwrap()));
        let errno = writes.lock().unwrap().next().unwrap();
        written.extend(bytes[start as usize..][..len as usize].iter().filter(|_| errno == 0));
        errno
    };
    Host::with_imports(module, |linker| {
        linker.func_wrap(WASI, "fd_read", read).unwrap().func_wrap(WASI, "fd_write", write).unwrap();
        linker.func_wrap(WASI, "proc_exit", |status: i32| Err::<(), _>(Error::i32_exit(status))).unwrap();
    })
}

#[test]
fn a_read_that_would_block_is_made_again() {
    let mut host = host(&compile(READER, "-O1"), &[AGAIN, 0, INTERRUPTED, AGAIN, 0]);
    assert_eq!(host.call::<_, i32>("count", ()).unwrap(), 2);
}

#[test]
fn a_failed_read_ends_a_command_with_status_1() {
    let mut host = host(&compile(&format!("{READER} fn main(): int {{ return count() + 5; }}"), "-O1"), &[0, IO]);
    assert_eq!(host.call::<_, ()>("_start", ()).unwrap_err().i32_exit_status(), Some(1));
    assert_eq!(host.store.data(), b"error: cannot read standard input\n");
}

#[test]
fn a_failed_read_traps_in_a_library_which_imports_no_exit_for_it() {
    let module = compile(READER, "-O1");
    assert_eq!(imports(&module), ["fd_read", "fd_write"].map(|name| format!("{WASI}.{name}")));
    let mut host = host(&module, &[IO]);
    assert_eq!(host.call::<_, i32>("count", ()).unwrap_err().as_trap_code(), Some(TrapCode::UnreachableCodeReached));
    assert_eq!(host.store.data(), b"error: cannot read standard input\n");
}
