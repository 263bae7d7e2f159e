//! How many threads may run, according to `-j`, the jobserver or the number of cores.

use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use jobserver::Client;

use crate::support::source::Source;

/// Keeps `-j 1000000` harmless.
pub const MAX_THREADS: usize = 256;

/// A thread is not worth starting for less source than this.
const BYTES_PER_THREAD: usize = 32 << 10;

/// How much of a source is searched for `import`. A longer one is worth many threads anyway.
const IMPORT_SEARCH_BYTES: usize = 1 << 20;

/// The jobserver of Make, Ninja or Cargo, if one is offered and its descriptors are open.
/// Call this before opening any file, which could take the number of a descriptor that Make has closed.
#[expect(unsafe_code, reason = "adopting inherited descriptors")]
pub fn inherited_jobserver() -> Option<Client> {
    // SAFETY: the descriptors that the environment names are checked to be pipes, and are copied, not taken over.
    unsafe { Client::from_env_ext(true) }.client.ok()
}

/// Goes back to its jobserver when dropped.
pub type Token = Box<dyn Send>;

/// Where tokens come from.
pub trait Jobserver: Sync {
    /// Never waits.
    fn try_take(&self) -> Option<Token>;
}

impl Jobserver for Client {
    fn try_take(&self) -> Option<Token> {
        Some(Box::new(self.try_acquire().ok()??))
    }
}

/// Hands out permits for threads besides the first.
pub struct Threads {
    limit: Option<NonZeroUsize>,
    jobserver: Option<Box<dyn Jobserver>>,
    /// How many more permits may be given. It is set on first use, since counting cores reads several cgroup files.
    spare: OnceLock<AtomicUsize>,
}

/// The right to run one thread besides the first, until dropped.
pub struct Permit<'a> {
    spare: &'a AtomicUsize,
    token: Option<Token>,
}

impl Threads {
    /// A `limit` overrides the jobserver.
    pub fn new(limit: Option<NonZeroUsize>, jobserver: Option<impl Jobserver + 'static>) -> Threads {
        let jobserver = jobserver.filter(|_| limit.is_none()).map(|jobserver| Box::new(jobserver) as _);
        Threads { limit, jobserver, spare: OnceLock::new() }
    }

    /// Permits for as many more threads as are free, and as the program whose root is `source` could keep busy.
    pub fn permits_for(&self, source: &Source) -> Vec<Permit<'_>> {
        // An import may be of any size.
        let text = source.text();
        let may_import = memchr::memmem::find(&text[..text.len().min(IMPORT_SEARCH_BYTES)], b"import").is_some();
        let mut permits = Vec::new();
        self.add_permits(&mut permits, if may_import { usize::MAX } else { text.len() });
        permits
    }

    /// Adds as many as are free, until there are enough for that many bytes of source.
    pub fn add_permits<'a>(&'a self, permits: &mut Vec<Permit<'a>>, bytes: usize) {
        let lacking = (bytes / BYTES_PER_THREAD).min(MAX_THREADS).saturating_sub(permits.len());
        permits.extend(std::iter::from_fn(|| self.try_permit()).take(lacking));
    }

    /// Never waits: the thread that asks can do the work itself.
    pub fn try_permit(&self) -> Option<Permit<'_>> {
        let spare = self.spare.get_or_init(|| {
            let limit = self.limit.or_else(|| std::thread::available_parallelism().ok());
            AtomicUsize::new(limit.map_or(1, NonZeroUsize::get).min(MAX_THREADS) - 1)
        });
        spare.fetch_update(Relaxed, Relaxed, |spare| spare.checked_sub(1)).ok()?;
        let mut permit = Permit { spare, token: None };
        if let Some(jobserver) = &self.jobserver {
            permit.token = Some(jobserver.try_take()?);
        }
        Some(permit)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.token = None;
        self.spare.fetch_add(1, Relaxed);
    }
}
