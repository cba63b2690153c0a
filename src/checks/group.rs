//! Ending a command together with every process that it started.

use std::sync::atomic::{AtomicU32, Ordering};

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
