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

/// A job, which Windows ends when its only handle closes: also when stopgate is killed.
#[cfg(windows)]
pub struct Group {
    _job: std::os::windows::io::OwnedHandle,
}

#[cfg(windows)]
impl Group {
    pub fn start(command: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
        use std::ptr;

        use windows_sys::Win32::System::JobObjects::{
            AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
            JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
            SetInformationJobObject,
        };

        // SAFETY: both pointers may be null, and the handle that it returns has no other owner.
        let job =
            unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (
            JobObjectExtendedLimitInformation,
            size_of_val(&limits) as u32,
        );
        // SAFETY: the handle is open, and `limits` has the size that is given.
        if unsafe {
            SetInformationJobObject(
                job.as_raw_handle(),
                class,
                ptr::from_ref(&limits).cast(),
                size,
            )
        } == 0
        {
            return Err(io::Error::last_os_error());
        }
        let child = command.spawn()?;
        // SAFETY: both handles are open.
        if unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) } == 0 {
            log::debug!("the command joined no job, and may have ended already");
        }
        Ok((Self { _job: job }, child))
    }
}
