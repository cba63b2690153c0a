//! What keeps a failure of stopgate's own from becoming a block or a hang: a deadline for the
//! whole process, deep stacks, and last words for when it cannot go on.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::limits;

/// What is left of the deadline for writing the answer.
const MARGIN: Duration = Duration::from_secs(2);

/// When the clock started, and when it runs out.
static DEADLINE: Mutex<Option<(Instant, Instant)>> = Mutex::new(None);
static LAST_WORDS: OnceLock<LastWords> = OnceLock::new();

/// What the process says, and how it exits, after a crash.
pub struct LastWords {
    pub text: &'static str,
    /// 1 for stdout, 2 for stderr.
    pub descriptor: i32,
    pub code: i32,
}

/// glibc grows a thread's heap a page at a time, with a system call for each.
pub fn grow_heap_in_steps() {
    // SAFETY: it only sets a parameter of the allocator, before any other thread runs.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 4 << 20)
    };
}

/// Starts a thread whose stack holds the deepest recursion that the parsers are allowed.
pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    std::thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(work)
        .expect("a thread can be started")
}

fn deadline() -> std::sync::MutexGuard<'static, Option<(Instant, Instant)>> {
    DEADLINE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn set_deadline(time: Duration) {
    *deadline() = Some((Instant::now(), Instant::now() + time));
}

/// Adds time for work that has a limit of its own.
pub fn extend_deadline(time: Duration) {
    deadline()
        .iter_mut()
        .for_each(|end| end.1 = (end.1 + time).min(end.0 + limits::LONGEST_STOP));
}

/// `None` once the deadline has passed.
pub fn time_left() -> Option<Duration> {
    deadline().map_or(Some(Duration::MAX), |(_, end)| {
        end.checked_duration_since(Instant::now())
    })
}

/// The end of `time`, or the last moment at which an answer can still be given.
pub fn deadline_within(time: Duration) -> Instant {
    Instant::now() + time.min(time_left().unwrap_or_default().saturating_sub(MARGIN))
}

/// Panics are caught and reported in the product's own words. A stack overflow or a failed
/// allocation cannot be caught, so it ends the process with `words`.
pub fn on_crash(words: LastWords) {
    if LAST_WORDS.set(words).is_err() {
        return;
    }
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    #[cfg(unix)]
    {
        extern "C" fn leave(_: libc::c_int) {
            let Some(words) = LAST_WORDS.get() else {
                return;
            };
            // SAFETY: both calls are async-signal-safe, and the text is static.
            unsafe {
                libc::write(
                    words.descriptor,
                    words.text.as_ptr().cast(),
                    words.text.len(),
                );
                libc::_exit(words.code);
            }
        }
        // SAFETY: the action is fully initialised, and its handler only makes the calls above.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = leave as *const () as libc::sighandler_t;
            action.sa_flags = libc::SA_ONSTACK;
            for signal in [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS] {
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
            // Past a limit on file size, a write then fails and does not kill the process.
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        }
    }
}

/// The process groups of running commands. A signal handler reads them, so there is no lock.
static GROUPS: [AtomicU32; 64] = [const { AtomicU32::new(0) }; 64];

/// A command's process group, which ends when this is dropped or stopgate is told to stop.
pub struct Group(u32);

impl Group {
    pub fn watch(leader: u32) -> Self {
        GROUPS.iter().any(|slot| {
            slot.compare_exchange(0, leader, Ordering::SeqCst, Ordering::SeqCst)
                .is_ok()
        });
        #[cfg(unix)]
        {
            extern "C" fn stop(signal: libc::c_int) {
                GROUPS
                    .iter()
                    .for_each(|slot| end_group(slot.load(Ordering::SeqCst)));
                // SAFETY: both calls are async-signal-safe.
                unsafe {
                    libc::signal(signal, libc::SIG_DFL);
                    libc::raise(signal);
                }
            }
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                // SAFETY: the handler only reads atomics and sends signals.
                unsafe { libc::signal(signal, stop as *const () as libc::sighandler_t) };
            }
        }
        Self(leader)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        end_group(self.0);
        GROUPS.iter().any(|slot| {
            slot.compare_exchange(self.0, 0, Ordering::SeqCst, Ordering::SeqCst)
                .is_ok()
        });
    }
}

fn end_group(leader: u32) {
    if leader == 0 {
        return;
    }
    // SAFETY: it only sends a signal, to a group that this process started.
    #[cfg(unix)]
    unsafe {
        libc::killpg(leader as libc::pid_t, libc::SIGKILL)
    };
    #[cfg(not(unix))]
    let _ = std::process::Command::new("taskkill")
        .args(["/F", "/T", "/PID", &leader.to_string()])
        .output();
}

/// The text of a caught panic.
pub fn describe(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    format!(
        "stopgate crashed ({}); please report this as a bug",
        crate::review::excerpt(text.unwrap_or("no message"))
    )
}
