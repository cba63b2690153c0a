//! Threads on which parsers can run.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;

use super::limits;

/// Makes glibc grow the heap in large steps. By default it makes a system call for each page.
pub fn grow_heap_in_steps() {
    // SAFETY: it only sets a parameter of the allocator, before any other thread runs.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 4 << 20)
    };
}

/// Starts a thread whose stack holds the deepest recursion that the parsers are allowed.
pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
    thread.spawn(work).expect("a thread can be started")
}

/// How many threads are worth starting for this many jobs.
pub fn useful_for(jobs: usize) -> usize {
    // Asking for the number of cores costs more than a few threads do.
    if jobs < limits::THREADS {
        return jobs;
    }
    let cores = std::thread::available_parallelism().map_or(2, usize::from);
    cores.clamp(2, limits::THREADS)
}

/// Does `work` on each item, on one thread for each core and on at least `fewest`. Keeps the order.
pub fn parallel_map<T: Send, U: Send>(
    items: Vec<T>,
    fewest: usize,
    work: impl Fn(T) -> U + Sync,
) -> Vec<U> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = items.len().min(cores.max(fewest));
    let queue = Mutex::new(items.into_iter().enumerate());
    let done = Mutex::new(std::collections::BTreeMap::new());
    let take = || lock(&queue).next();
    std::thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((index, item)) = take() {
                    let result = work(item);
                    lock(&done).insert(index, result);
                }
            });
        }
    });
    std::mem::take(&mut *lock(&done)).into_values().collect()
}

/// Locks a mutex even if it is poisoned. A rule that crashes on one file must not take a shared
/// cache away from the others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
