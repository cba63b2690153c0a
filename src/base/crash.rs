//! The message that stopgate prints when it crashes. A crash must look neither like a block nor
//! like a pass.

use std::sync::OnceLock;

use super::show::excerpt;

static CRASH_MESSAGE: OnceLock<CrashMessage> = OnceLock::new();

/// What the process says, and how it exits, after a crash.
#[cfg_attr(
    windows,
    expect(dead_code, reason = "Windows lets no handler run after an abort")
)]
pub struct CrashMessage {
    pub text: &'static str,
    /// 1 for stdout, 2 for stderr.
    pub descriptor: i32,
    pub code: i32,
}

/// Panics are caught and reported in the product's own words. A stack overflow or a failed
/// allocation cannot be caught, so it ends the process with `message`.
pub fn on_crash(message: CrashMessage) {
    if CRASH_MESSAGE.set(message).is_err() {
        return;
    }
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    #[cfg(unix)]
    {
        extern "C" fn leave(_: libc::c_int) {
            let Some(message) = CRASH_MESSAGE.get() else {
                return;
            };
            // SAFETY: both calls are async-signal-safe, and the text is static.
            unsafe {
                libc::write(
                    message.descriptor,
                    message.text.as_ptr().cast(),
                    message.text.len(),
                );
                libc::_exit(message.code);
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

/// The text of a caught panic.
pub fn describe(panic: &(dyn std::any::Any + Send)) -> String {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let text = formatted.or(panic.downcast_ref::<&str>().copied());
    let text = excerpt(text.unwrap_or("no message"));
    format!("stopgate crashed ({text}); please report this as a bug")
}
