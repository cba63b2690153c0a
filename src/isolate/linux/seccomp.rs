//! A seccomp filter that stops a process at certain system calls, and asks the supervisor whether
//! each may go ahead.

use std::fs::File;
use std::io;
use std::mem::offset_of;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use libc::{c_long, seccomp_data, sock_filter};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

/// The kernel's name for this processor. Elsewhere no call is allowed, and so the probe fails.
const ARCHITECTURE: u32 = if cfg!(target_arch = "aarch64") {
    0xC000_00B7
} else {
    0xC000_003E
};

/// A system call that a process is waiting in.
pub struct Call {
    pub number: c_long,
    pub arguments: [u64; 6],
    process: u32,
}

impl Call {
    /// A file in the `/proc` folder of the calling process.
    pub fn own_file(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.process).into()
    }

    /// At most `length` bytes of the calling process's memory.
    pub fn read(&self, address: u64, length: usize) -> Result<Vec<u8>, Errno> {
        let mut bytes = vec![0; length];
        let memory = File::open(self.own_file("mem"));
        let count = memory.and_then(|memory| memory.read_at(&mut bytes, address));
        bytes.truncate(count.map_err(|_| Errno::EACCES)?);
        Ok(bytes)
    }
}

pub struct Listener(OwnedFd);

/// Binds the calling thread, and every process that it starts.
pub fn install(watched: &[c_long]) -> io::Result<Listener> {
    let mut instructions = program(watched);
    let program = libc::sock_fprog {
        len: instructions.len() as u16,
        filter: instructions.as_mut_ptr(),
    };
    nix::sys::prctl::set_no_new_privs()?;
    // Without the second flag, older kernels slow down every filtered process.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the program outlives the call.
    let result = unsafe {
        libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            flags,
            &raw const program,
        )
    };
    // SAFETY: the call returns a new descriptor, which has no other owner.
    Ok(Listener(unsafe {
        OwnedFd::from_raw_fd(Errno::result(result)? as i32)
    }))
}

fn program(watched: &[c_long]) -> Vec<sock_filter> {
    let instruction = |code: u32, k, jt, jf| sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    let load = |offset: usize| {
        instruction(
            libc::BPF_LD | libc::BPF_W | libc::BPF_ABS,
            offset as u32,
            0,
            0,
        )
    };
    let answer = |action| instruction(libc::BPF_RET, action, 0, 0);
    // A comparison skips the first number of instructions if it holds, and otherwise the second.
    let compare =
        |value, equal, unequal| instruction(libc::BPF_JMP | libc::BPF_JEQ, value, equal, unequal);
    let unsupported = answer(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);
    let (ask, allow) = (
        answer(libc::SECCOMP_RET_USER_NOTIF),
        answer(libc::SECCOMP_RET_ALLOW),
    );

    let mut program = vec![
        load(offset_of!(seccomp_data, arch)),
        compare(ARCHITECTURE, 1, 0),
        unsupported,
    ];
    program.push(load(offset_of!(seccomp_data, nr)));
    // io_uring would connect without a system call. Programs fall back when it is missing.
    program.extend([compare(libc::SYS_io_uring_setup as u32, 0, 1), unsupported]);
    for &call in watched {
        if call == libc::SYS_sendto {
            // Most data is sent with no address, whose length is the last argument.
            let length = offset_of!(seccomp_data, args) + 5 * size_of::<u64>();
            program.extend([
                compare(call as u32, 0, 4),
                load(length),
                compare(0, 0, 1),
                allow,
                ask,
            ]);
        } else {
            program.extend([compare(call as u32, 0, 1), ask]);
        }
    }
    program.push(allow);
    program
}

impl Listener {
    /// Answers each call until no filtered process is left. An error fails the call.
    pub fn serve(self, mut decide: impl FnMut(&Call) -> Result<(), Errno>) {
        while self.has_call() {
            // SAFETY: zeroes are a valid notice, and the kernel wants one.
            let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
            // SAFETY: the notice outlives the call. It fails if the process has ended meanwhile.
            if unsafe {
                libc::ioctl(
                    self.0.as_raw_fd(),
                    libc::SECCOMP_IOCTL_NOTIF_RECV,
                    &raw mut notice,
                )
            } != 0
            {
                continue;
            }
            let call = Call {
                number: notice.data.nr.into(),
                arguments: notice.data.args,
                process: notice.pid,
            };
            let (error, flags) = match decide(&call) {
                Ok(()) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
                Err(errno) => (-(errno as i32), 0),
            };
            let mut reply = libc::seccomp_notif_resp {
                id: notice.id,
                val: 0,
                error,
                flags,
            };
            // SAFETY: the reply outlives the call.
            unsafe {
                libc::ioctl(
                    self.0.as_raw_fd(),
                    libc::SECCOMP_IOCTL_NOTIF_SEND,
                    &raw mut reply,
                )
            };
        }
    }

    fn has_call(&self) -> bool {
        let mut waiting = [PollFd::new(self.0.as_fd(), PollFlags::POLLIN)];
        while poll(&mut waiting, PollTimeout::NONE) == Err(Errno::EINTR) {}
        waiting[0]
            .revents()
            .is_some_and(|events| events.contains(PollFlags::POLLIN))
    }
}
