//! Starting a stopgate process that outlives the hook which starts it.

use std::fs::File;
use std::io;

/// Starts `stopgate COMMAND` with `input` on its stdin. It holds `lock` until it ends.
///
/// Clients wait for a child that keeps a hook's streams open, and kill a hook's descendants when
/// the user interrupts it. So the process has none of those streams, a session of its own, and no
/// parent.
#[cfg(unix)]
pub fn start(command: &str, input: &[u8], lock: File) -> io::Result<()> {
    use std::io::Write;
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};

    use nix::unistd::{ForkResult, fork, setsid};

    let mut process = Command::new(std::env::current_exe()?);
    process
        .arg(command)
        .stdin(Stdio::piped())
        .stdout(lock)
        .stderr(Stdio::null());
    // SAFETY: between fork and exec, this makes only calls that are async-signal-safe.
    unsafe {
        process.pre_exec(|| match fork()? {
            ForkResult::Parent { .. } => libc::_exit(0),
            ForkResult::Child => Ok(setsid().map(drop)?),
        })
    };
    let mut parent = process.spawn()?;
    let stdin = parent.stdin.take();
    parent.wait()?;
    stdin.map_or(Ok(()), |mut stdin| stdin.write_all(input))
}

/// On Windows a child inherits the hook's streams, and no check is isolated.
#[cfg(windows)]
pub fn start(_command: &str, _input: &[u8], _lock: File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// This process and its commands get the processor only when others leave it free.
pub fn lower_priority() {
    // SAFETY: it only sets a property of the calling thread, which later threads inherit.
    #[cfg(unix)]
    unsafe {
        libc::nice(10)
    };
}
