//! Running a command in a job object, which Windows ends when its only handle closes. That also
//! happens when stopgate is killed.

use std::io::{self, Write};
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::Stdio;
use std::ptr;
use std::time::{Duration, Instant};

use serde::Serialize;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};

use super::{Ending, Exit, Launch};

const POLL: Duration = Duration::from_millis(2);

/// Windows has no sandbox.
pub(super) fn start_and_wait(launch: Launch, _sandbox: &impl Serialize) -> io::Result<Ending> {
    Ok(Ending {
        exit: exit_of(launch)?,
        ..Ending::default()
    })
}

fn exit_of(mut launch: Launch) -> io::Result<Exit> {
    let job = new_job()?;
    let command = launch.command.stdin(Stdio::piped());
    let mut child = match command.stdout(launch.stdout).stderr(launch.stderr).spawn() {
        Ok(child) => child,
        Err(error) => return Ok(Exit::NotStarted(error.to_string())),
    };
    // SAFETY: both handles are open.
    if unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) } == 0 {
        log::debug!("the command joined no job, and may have ended already");
    }
    let (stdin, input) = (child.stdin.take(), launch.input);
    std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    while Instant::now() < launch.ends {
        if let Some(status) = child.try_wait()? {
            return Ok(Exit::Code(status.code().unwrap_or(1)));
        }
        std::thread::sleep(POLL);
    }
    let _ = child.kill();
    Ok(Exit::TimedOut)
}

fn new_job() -> io::Result<OwnedHandle> {
    // SAFETY: both pointers may be null, and the handle that it returns has no other owner.
    let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    let (class, size) = (
        JobObjectExtendedLimitInformation,
        size_of_val(&limits) as u32,
    );
    let limits = ptr::from_ref(&limits).cast();
    // SAFETY: the handle is open, and `limits` has the size that is given.
    match unsafe { SetInformationJobObject(job.as_raw_handle(), class, limits, size) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(job),
    }
}
