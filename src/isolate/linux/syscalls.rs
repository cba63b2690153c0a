//! Which system calls the supervisor decides, and where their arguments are.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::c_long;
use nix::errno::Errno;

use super::connections::{Address, Connections};
use super::seccomp::Call;
use crate::base::disk;

/// How a call names its file.
#[derive(Clone, Copy)]
enum Operand {
    Path,
    Descriptor,
    /// A folder's descriptor, and a path from there.
    Both,
}

/// libc lacks this number on some targets. It is the same on all.
const FCHMODAT2: c_long = 452;

/// The changes to a file that Landlock does not cover, in some or all of its versions.
const FILE_CHANGES: &[(c_long, Operand)] = &[
    (libc::SYS_truncate, Operand::Path),
    (libc::SYS_setxattr, Operand::Path),
    (libc::SYS_removexattr, Operand::Path),
    (libc::SYS_fchmod, Operand::Descriptor),
    (libc::SYS_fchown, Operand::Descriptor),
    (libc::SYS_fchmodat, Operand::Both),
    (FCHMODAT2, Operand::Both),
    (libc::SYS_fchownat, Operand::Both),
    (libc::SYS_utimensat, Operand::Both),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, Operand::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, Operand::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, Operand::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utimes, Operand::Path),
];

pub struct Policy {
    pub connections: Connections,
    /// The only folders in which files may change. `None` on an overlay, where changes are
    /// harmless.
    pub writable: Option<Vec<PathBuf>>,
}

impl Policy {
    pub fn watched_calls(&self) -> Vec<c_long> {
        let mut calls = vec![
            libc::SYS_bind,
            libc::SYS_connect,
            libc::SYS_sendto,
            libc::SYS_sendmsg,
            libc::SYS_sendmmsg,
        ];
        if self.writable.is_some() {
            calls.extend(FILE_CHANGES.iter().map(|&(number, _)| number));
        }
        calls
    }

    pub fn decide(&mut self, call: &Call) -> Result<(), Errno> {
        if let Some(&(_, operand)) = FILE_CHANGES
            .iter()
            .find(|(number, _)| *number == call.number)
        {
            let file = file_of(call, operand)?;
            let is_own = self
                .writable
                .iter()
                .flatten()
                .any(|folder| file.starts_with(folder));
            let is_harmless = is_own || file.starts_with("/dev") || !file.exists();
            return if is_harmless {
                Ok(())
            } else {
                Err(Errno::EPERM)
            };
        }
        let Some(address) = address_of(call)? else {
            return Ok(());
        };
        let socket = call.own_file(&format!("fd/{}", call.arguments[0] as i32));
        self.connections.note_socket(&socket);
        if call.number == libc::SYS_bind {
            self.connections.note_bound(address);
            return Ok(());
        }
        self.connections.admit(address)
    }
}

fn file_of(call: &Call, operand: Operand) -> Result<PathBuf, Errno> {
    let [first, second, ..] = call.arguments;
    let (folder, name) = match operand {
        Operand::Path => (libc::AT_FDCWD, first),
        Operand::Descriptor => (first as i32, 0),
        Operand::Both => (first as i32, second),
    };
    let name = match name {
        0 => Vec::new(),
        address => call.read(address, libc::PATH_MAX as usize)?,
    };
    Ok(resolve(call, folder, &name))
}

/// The real place of a path as the calling process means it. `name` ends at its first NUL.
fn resolve(call: &Call, folder: i32, name: &[u8]) -> PathBuf {
    let name = Path::new(OsStr::from_bytes(
        name.split(|&byte| byte == 0).next().unwrap_or(name),
    ));
    let start = match folder {
        libc::AT_FDCWD => call.own_file("cwd"),
        descriptor => call.own_file(&format!("fd/{descriptor}")),
    };
    disk::real(&match name.strip_prefix("/proc/self") {
        Ok(own) => call.own_file("").join(own),
        Err(_) if name.as_os_str().is_empty() => start,
        Err(_) => start.join(name),
    })
}

/// `None` when the call names no address, or one of a kind that reaches no service.
fn address_of(call: &Call) -> Result<Option<Address>, Errno> {
    let (pointer, length) = match call.number {
        libc::SYS_sendto => (call.arguments[4], call.arguments[5]),
        // A message starts with its address and that one's length. Of several, the first decides.
        libc::SYS_sendmsg | libc::SYS_sendmmsg => {
            let header = call.read(call.arguments[1], size_of::<libc::msghdr>())?;
            let length = u32::from_ne_bytes(field(&header, 8)?);
            (u64::from_ne_bytes(field(&header, 0)?), length.into())
        }
        _ => (call.arguments[1], call.arguments[2]),
    };
    if pointer == 0 || length as u32 == 0 {
        return Ok(None);
    }
    let bytes = call.read(
        pointer,
        size_of::<libc::sockaddr_storage>().min(length as u32 as usize),
    )?;
    let port = || field(&bytes, 2).map(u16::from_be_bytes);
    Ok(Some(match u16::from_ne_bytes(field(&bytes, 0)?).into() {
        libc::AF_INET => Address::Internet((field::<4>(&bytes, 4)?, port()?).into()),
        libc::AF_INET6 => Address::Internet((field::<16>(&bytes, 8)?, port()?).into()),
        libc::AF_UNIX if bytes.get(2).is_none_or(|&first| first == 0) => Address::Abstract(bytes),
        libc::AF_UNIX => Address::File(resolve(call, libc::AT_FDCWD, &bytes[2..])),
        _ => return Ok(None),
    }))
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N], Errno> {
    let field = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    field.copied().ok_or(Errno::EINVAL)
}
