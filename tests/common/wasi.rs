//! Runs a WASI preview 1 command under `wasmi`, with a host of only `fd_read`, `fd_write` and `proc_exit`.

use wasmi::{Caller, Config, Engine, Error, Extern, Linker, Memory, Module, Store, TrapCode};

use super::{Outcome, Status};

/// Stands in for a time limit: roughly this many instructions may run.
pub const FUEL: u64 = 5_000_000_000;

const WASI: &str = "wasi_snapshot_preview1";
const ERRNO_BAD_DESCRIPTOR: i32 = 8;

/// Reads stop short at this size, as those from a pipe may.
const LONGEST_READ: usize = 1000;

#[derive(Default)]
struct Streams {
    stdin: std::io::Cursor<Vec<u8>>,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

/// Checks a module with `wasmparser`.
pub fn validate(module: &[u8]) -> Result<(), String> {
    wasmparser::Validator::new().validate_all(module).map(drop).map_err(|error| error.to_string())
}

/// Calls the module's `_start`.
pub fn run(module: &[u8], input: &[u8]) -> Outcome {
    run_with_fuel(module, input, FUEL)
}

pub fn run_with_fuel(module: &[u8], input: &[u8], fuel: u64) -> Outcome {
    let mut config = Config::default();
    config.consume_fuel(true).set_max_recursion_depth(200_000).set_max_stack_height(64 << 20);
    let streams = Streams { stdin: std::io::Cursor::new(input.to_vec()), ..Streams::default() };
    let mut store = Store::new(&Engine::new(&config), streams);
    store.set_fuel(fuel).unwrap();
    let result = start(&mut store, module);
    let Streams { stdout, mut stderr, .. } = store.into_data();
    let status = match result {
        Ok(()) => Status::Exit(0),
        Err(error) => match (error.i32_exit_status(), error.as_trap_code()) {
            (Some(status), _) => Status::Exit(status),
            (_, Some(TrapCode::UnreachableCodeReached)) => Status::Unreachable,
            (_, Some(TrapCode::StackOverflow)) => Status::EngineStackOverflow,
            (_, Some(TrapCode::OutOfFuel)) => Status::TimedOut,
            _ => {
                stderr.extend(format!("wasmi: {error}\n").bytes());
                Status::EngineError
            }
        },
    };
    Outcome { stdout, stderr, status }
}

fn start(store: &mut Store<Streams>, module: &[u8]) -> Result<(), Error> {
    let module = Module::new(store.engine(), module)?;
    let mut linker = Linker::new(store.engine());
    linker.func_wrap(WASI, "fd_read", fd_read)?;
    linker.func_wrap(WASI, "fd_write", fd_write)?;
    linker.func_wrap(WASI, "proc_exit", |status: i32| Err::<(), _>(Error::i32_exit(status)))?;
    let instance = linker.instantiate_and_start(&mut *store, &module)?;
    instance.get_typed_func::<(), ()>(&*store, "_start")?.call(store, ())
}

fn fd_read(mut caller: Caller<Streams>, fd: u32, vectors: u32, n_vectors: u32, count: u32) -> Result<i32, Error> {
    let (memory, streams) = memory(&caller)?.data_and_store_mut(&mut caller);
    if fd != 0 {
        return Ok(ERRNO_BAD_DESCRIPTOR);
    }
    let mut total = 0;
    for index in 0..n_vectors {
        let buffer = vector(memory, vectors + 8 * index)?;
        let wanted = buffer.len().min(LONGEST_READ - total);
        total += std::io::Read::read(&mut streams.stdin, &mut buffer[..wanted]).unwrap();
    }
    span(memory, count, 4)?.copy_from_slice(&(total as u32).to_le_bytes());
    Ok(0)
}

fn fd_write(mut caller: Caller<Streams>, fd: u32, vectors: u32, n_vectors: u32, count: u32) -> Result<i32, Error> {
    let (memory, streams) = memory(&caller)?.data_and_store_mut(&mut caller);
    let stream = match fd {
        1 => &mut streams.stdout,
        2 => &mut streams.stderr,
        _ => return Ok(ERRNO_BAD_DESCRIPTOR),
    };
    let before = stream.len();
    for index in 0..n_vectors {
        stream.extend_from_slice(vector(memory, vectors + 8 * index)?);
    }
    span(memory, count, 4)?.copy_from_slice(&((stream.len() - before) as u32).to_le_bytes());
    Ok(0)
}

fn memory(caller: &Caller<Streams>) -> Result<Memory, Error> {
    caller.get_export("memory").and_then(Extern::into_memory).ok_or_else(|| Error::new("no memory is exported"))
}

/// The bytes that the `iovec` at `address` describes.
fn vector(memory: &mut [u8], address: u32) -> Result<&mut [u8], Error> {
    let fields = u64::from_le_bytes(span(memory, address, 8)?.try_into().unwrap());
    span(memory, fields as u32, (fields >> 32) as u32)
}

fn span(memory: &mut [u8], address: u32, length: u32) -> Result<&mut [u8], Error> {
    let range = address as usize..address as usize + length as usize;
    memory.get_mut(range).ok_or_else(|| Error::new("a WASI argument lies outside memory"))
}
