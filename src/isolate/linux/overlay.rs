//! Namespaces in which a command sees the user's files, and can change none of them.
//!
//! The project, the home folder, the temporary folders and any folder that the environment names
//! get an overlay, so that writing there works and is thrown away. All else becomes read-only.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{AccessFlags, User, access, getegid, geteuid};

use crate::base::disk;
use crate::isolate::sandbox::{Layer, Sandbox};

const NONE: Option<&str> = None;
const SHARED_MEMORY: &str = "/dev/shm";

/// Root needs no user namespace, and would lose its rights over others' files in one.
pub fn unshare_processes() -> io::Result<()> {
    if unshare(CloneFlags::CLONE_NEWPID).is_ok() {
        return Ok(());
    }
    let (user, group) = (geteuid(), getegid());
    unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWPID)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}

/// Returns the folders in which the command can make files.
pub fn enter(sandbox: &Sandbox) -> io::Result<Vec<PathBuf>> {
    unshare(CloneFlags::CLONE_NEWNS | CloneFlags::CLONE_NEWNET | CloneFlags::CLONE_NEWIPC)?;
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)?;
    start_loopback()?;
    let mut places = Vec::new();
    for planned in plan_mounts(sandbox)? {
        match planned.mount() {
            Ok(()) => places.push(planned.place),
            Err(error) if planned.is_needed => {
                let place = planned.place.display();
                return Err(io::Error::other(format!(
                    "{place} cannot be isolated: {error}"
                )));
            }
            Err(_) => {}
        }
    }
    set_read_only(Path::new("/"), true)?;
    for place in &places {
        set_read_only(place, false)?;
    }
    let hardened = MsFlags::MS_NOSUID | MsFlags::MS_NODEV;
    mount(
        Some("proc"),
        "/proc",
        Some("proc"),
        hardened | MsFlags::MS_NOEXEC,
        NONE,
    )?;
    if !places.iter().any(|place| place.starts_with(SHARED_MEMORY)) {
        let _ = mount(Some("tmpfs"), SHARED_MEMORY, Some("tmpfs"), hardened, NONE);
    }
    // The old working directory would lead below the overlays.
    std::env::set_current_dir("/")?;
    for file in sandbox
        .removed
        .iter()
        .filter(|file| !file.is_dir() || file.is_symlink())
    {
        disk::remove_with_empty_folders(file, &sandbox.layers[0].place)?;
    }
    places.push(SHARED_MEMORY.into());
    Ok(places)
}

/// A mount whose folders are open already, since earlier mounts will cover their paths.
struct Mount {
    place: PathBuf,
    source: Source,
    is_needed: bool,
}

enum Source {
    Overlay {
        lower: Vec<File>,
        upper: File,
        work: File,
    },
    Real(File),
}

/// Outer folders come before those inside them.
fn plan_mounts(sandbox: &Sandbox) -> io::Result<Vec<Mount>> {
    let mount_points = mount_points()?;
    let own = tempfile::tempdir_in(&sandbox.workspace)?.keep();
    let mut mounts = Vec::new();
    for layer in &sandbox.layers {
        check_place(&layer.place, &mount_points)?;
        mounts.push(Mount::overlay(
            &layer.place,
            Some(layer),
            &own.join(mounts.len().to_string()),
        )?);
    }
    for folder in users_folders(&mount_points) {
        if !sandbox
            .layers
            .iter()
            .any(|layer| folder.starts_with(&layer.place))
        {
            mounts.extend(Mount::overlay(&folder, None, &own.join(mounts.len().to_string())).ok());
        }
    }
    for folder in &sandbox.writable {
        mounts.push(Mount {
            place: folder.clone(),
            source: Source::Real(File::open(folder)?),
            is_needed: true,
        });
    }
    mounts.sort_by(|one, other| one.place.cmp(&other.place));
    Ok(mounts)
}

/// An overlay would hide a mount inside its folder. In a user namespace, it cannot write to files
/// of another user or group, who all show as `nobody` there.
fn check_place(place: &Path, mount_points: &[PathBuf]) -> io::Result<()> {
    const NOBODY: u32 = 65534;
    let metadata = place.metadata()?;
    let is_foreign = |id, own| id == NOBODY && own != NOBODY;
    let flaw = if holds_mount(place, mount_points) {
        "holds another file system"
    } else if is_foreign(metadata.uid(), geteuid().as_raw())
        || is_foreign(metadata.gid(), getegid().as_raw())
    {
        "belongs to another user or group"
    } else {
        return Ok(());
    };
    Err(io::Error::other(format!("{} {flaw}", place.display())))
}

impl Mount {
    /// `own` is a new folder for the overlay's files.
    fn overlay(place: &Path, layer: Option<&Layer>, own: &Path) -> io::Result<Self> {
        let mut lower = vec![File::open(place)?];
        let (mut upper, work) = (own.join("upper"), own.join("work"));
        match layer {
            Some(layer) if layer.takes_writes => upper = layer.files.clone(),
            Some(layer) => lower.insert(0, File::open(&layer.files)?),
            None => {}
        }
        fs::create_dir_all(&upper)?;
        fs::create_dir_all(&work)?;
        // The top of an overlay has the mode of its upper folder.
        fs::set_permissions(&upper, place.metadata()?.permissions())?;
        Ok(Self {
            place: place.to_owned(),
            source: Source::Overlay {
                lower,
                upper: File::open(upper)?,
                work: File::open(work)?,
            },
            is_needed: layer.is_some(),
        })
    }

    fn mount(&self) -> nix::Result<()> {
        let name = |folder: &File| format!("/proc/self/fd/{}", folder.as_raw_fd());
        match &self.source {
            Source::Real(folder) => mount(
                Some(&*name(folder)),
                &self.place,
                NONE,
                MsFlags::MS_BIND,
                NONE,
            ),
            Source::Overlay { lower, upper, work } => {
                let lower = Vec::from_iter(lower.iter().map(name)).join(":");
                // Without `volatile`, unmounting would wait for the whole disk to be written.
                let options = format!(
                    "lowerdir={lower},upperdir={},workdir={},userxattr,index=off,volatile",
                    name(upper),
                    name(work)
                );
                mount(
                    Some("overlay"),
                    &self.place,
                    Some("overlay"),
                    MsFlags::empty(),
                    Some(&*options),
                )
            }
        }
    }
}

/// The folders outside the project that a command may expect to write to.
fn users_folders(mount_points: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut usual = vec!["/tmp".into(), "/var/tmp".into()];
    usual.extend(std::env::home_dir().map(|home| disk::real(&home)));
    // Java takes the home folder from the user's account, whatever HOME says.
    let account = User::from_uid(geteuid()).ok().flatten();
    usual.extend(
        account
            .map(|user| disk::real(&user.dir))
            .filter(|home| home.parent().is_some()),
    );
    let named = std::env::vars_os().map(|(_, value)| PathBuf::from(value));
    let mut pending = usual.clone();
    for folder in named.filter(|folder| folder.is_absolute() && folder.is_dir()) {
        let folder = disk::real(&folder);
        let is_covered = usual.iter().any(|outer| folder.starts_with(outer));
        if !is_covered && !holds_mount(&folder, mount_points) {
            pending.push(folder);
        }
    }
    let mut folders = BTreeSet::new();
    while let Some(folder) = pending.pop() {
        let is_kernels = ["/proc", "/sys", "/dev"]
            .iter()
            .any(|top| folder.starts_with(top));
        if is_kernels || folder.is_symlink() || access(&folder, AccessFlags::W_OK).is_err() {
            continue;
        }
        if !holds_mount(&folder, mount_points) {
            folders.insert(folder);
        } else if folder.parent().is_some() {
            let inside = disk::entries(&folder).into_iter();
            pending.extend(inside.filter(|inner| !mount_points.contains(inner) && inner.is_dir()));
        }
    }
    folders
}

fn holds_mount(folder: &Path, mount_points: &[PathBuf]) -> bool {
    mount_points
        .iter()
        .any(|point| point != folder && point.starts_with(folder))
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let table = String::from_utf8_lossy(&table);
    let points = table.lines().filter_map(|row| row.split(' ').nth(4));
    Ok(points
        .map(|point| point.replace("\\040", " ").into())
        .collect())
}

/// Making a mount read-only does the same to all below it. The reverse holds for one mount.
fn set_read_only(place: &Path, is_read_only: bool) -> io::Result<()> {
    let path = CString::new(place.as_os_str().as_bytes())?;
    let (flags, attr_set, attr_clr) = match is_read_only {
        true => (libc::AT_RECURSIVE, libc::MOUNT_ATTR_RDONLY, 0),
        false => (0, 0, libc::MOUNT_ATTR_RDONLY),
    };
    let attributes = libc::mount_attr {
        attr_set,
        attr_clr,
        propagation: 0,
        userns_fd: 0,
    };
    let size = size_of_val(&attributes);
    // SAFETY: the path and the attributes outlive the call, and the size is that of the attributes.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &raw const attributes,
            size,
        )
    };
    Ok(Errno::result(result).map(drop)?)
}

/// A new network has a loopback interface, which is down.
fn start_loopback() -> io::Result<()> {
    let socket = std::os::unix::net::UnixDatagram::unbound()?;
    // SAFETY: zeroes are a valid request, and it outlives the call.
    let result = unsafe {
        let mut request: libc::ifreq = std::mem::zeroed();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(
            socket.as_raw_fd(),
            libc::SIOCSIFFLAGS as _,
            &raw const request,
        )
    };
    Ok(Errno::result(result).map(drop)?)
}
