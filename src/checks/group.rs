//! Ending a command together with every process that it started.

use std::io;
use std::process::{Child, Command};

/// A process group that ends when this is dropped, and when stopgate ends in any way.
///
/// Its leader waits for the end of a pipe that only stopgate holds, and then kills the group. So
/// not even a SIGKILL leaves a check running.
#[cfg(unix)]
pub struct Group {
    leader: Child,
}

#[cfg(unix)]
impl Group {
    pub fn start(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let leader = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read line; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        command.process_group(leader.id() as i32);
        let group = Self { leader };
        Ok((group, command.spawn()?))
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        // SAFETY: it only sends a signal, to a group whose leader this process has not collected.
        unsafe { libc::killpg(self.leader.id() as libc::pid_t, libc::SIGKILL) };
        let _ = self.leader.wait();
    }
}

#[cfg(not(unix))]
pub struct Group {
    root: u32,
}

#[cfg(not(unix))]
impl Group {
    pub fn start(command: &mut Command) -> io::Result<(Self, Child)> {
        let child = command.spawn()?;
        Ok((Self { root: child.id() }, child))
    }
}

#[cfg(not(unix))]
impl Drop for Group {
    fn drop(&mut self) {
        let arguments = ["/F", "/T", "/PID", &self.root.to_string()];
        let _ = Command::new("taskkill").args(arguments).output();
    }
}
