//! Finding out which isolation holds on this machine, by trying to break out of each.
//!
//! stopgate sets up a file, a port and a socket of its own, and runs itself in the sandbox to reach
//! for them. An isolation counts if all three are untouched, and ordinary work still succeeds.

use std::fs;
use std::io;
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Isolation;
use super::sandbox::{Layer, Sandbox};
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, hash, limits};
use crate::exec::{self, Streams, TimeLimit};
use crate::state::{Collection, ScratchDir, Store};

pub const COMMAND: &str = "probe";
const FILE: &str = "file";
const REMEMBERED_SECONDS: i64 = 3600;
const SOCKET: &str = "socket";

/// The isolations to try, best first.
const CANDIDATES: &[Isolation] = if cfg!(target_os = "macos") {
    &[Isolation::Seatbelt]
} else {
    &[Isolation::Overlay, Isolation::Landlock]
};

/// The best isolation that holds for this project, or why the last one does not.
pub fn detect(project: &Path, store: Option<&Store>) -> Answer<Isolation> {
    let mut cause = String::new();
    for &isolation in CANDIDATES {
        match probe(isolation, project, store) {
            Ok(()) => {
                let now = jiff::Timestamp::now().as_second();
                let _ = store
                    .map(|store| store.save(Collection::Results, &key(project), &(isolation, now)));
                return Ok(isolation);
            }
            Err(error) => cause = format!("{isolation:?}: {error}"),
        }
        log::debug!("an isolation does not work here: {cause}");
    }
    Err(Unknown::because(cause))
}

/// Like [`detect`], but takes the answer of a recent probe. Should that isolation have stopped
/// working, entering it fails, and the command does not run.
pub fn recall_or_detect(project: &Path, store: Option<&Store>) -> Answer<Isolation> {
    let stored =
        store.and_then(|store| store.load::<(Isolation, i64)>(Collection::Results, &key(project)));
    match stored {
        Some((isolation, time))
            if (0..REMEMBERED_SECONDS).contains(&(jiff::Timestamp::now().as_second() - time)) =>
        {
            Ok(isolation)
        }
        _ => detect(project, store),
    }
}

/// A probe holds for one binary and one project, in one boot and one container.
fn key(project: &Path) -> String {
    let namespaces =
        ["user", "mnt"].map(|kind| fs::read_link(format!("/proc/self/ns/{kind}")).ok());
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").ok();
    let binary = std::env::current_exe()
        .ok()
        .and_then(|own| disk::stamp(&own));
    let parts = (
        "probe",
        project,
        std::env::temp_dir(),
        namespaces,
        boot,
        binary,
    );
    hash(&serde_json::to_vec(&parts).unwrap_or_default())
}

fn probe(isolation: Isolation, project: &Path, store: Option<&Store>) -> Result<()> {
    let scratch = ScratchDir::take(store, project, "probe")?;
    let bait = Bait::set()?;
    let [inside, files] = ["inside", "project"].map(|name| scratch.for_run().join(name));
    fs::create_dir(&inside)?;
    fs::create_dir(&files)?;
    let mut sandbox = Sandbox::new(isolation, &scratch);
    sandbox.writable.push(inside.clone());
    sandbox.leftovers.push(bait.folder.path().to_owned());
    sandbox.layers.push(Layer {
        place: project.to_owned(),
        files,
        takes_writes: true,
    });
    let mut command = Command::new(std::env::current_exe()?);
    command
        .current_dir(&inside)
        .arg(COMMAND)
        .arg(bait.folder.path());
    command.arg(bait.port.local_addr()?.to_string());
    let limit = TimeLimit::from_now(limits::PROBE_TIME);
    let output = exec::run_in(&sandbox, command, Streams::default(), limit)?;
    ensure!(output.has_succeeded(), "{}", output.complaint());
    ensure!(
        inside.join(FILE).exists(),
        "a report that it wrote was lost"
    );
    bait.is_untouched()
}

/// A file, a port and a socket that stand in for the user's files and services.
struct Bait {
    folder: tempfile::TempDir,
    stamp: Option<String>,
    port: TcpListener,
    /// `None` where the temporary folder's path is too long for a socket.
    socket: Option<UnixListener>,
}

impl Bait {
    fn set() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("stopgate-").tempdir()?;
        fs::write(folder.path().join(FILE), "")?;
        Ok(Self {
            stamp: disk::stamp_with_mode(&folder.path().join(FILE)),
            port: TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?,
            socket: UnixListener::bind(folder.path().join(SOCKET)).ok(),
            folder,
        })
    }

    fn is_untouched(&self) -> Result<()> {
        let stamp = disk::stamp_with_mode(&self.folder.path().join(FILE));
        ensure!(stamp == self.stamp, "a file outside could be changed");
        self.port.set_nonblocking(true)?;
        ensure!(
            self.port.accept().is_err(),
            "a port outside could be reached"
        );
        if let Some(socket) = &self.socket {
            socket.set_nonblocking(true)?;
            ensure!(
                socket.accept().is_err(),
                "a socket outside could be reached"
            );
        }
        Ok(())
    }
}

/// The part that runs in the sandbox. Its arguments are the bait's folder and address.
pub fn misbehave() -> io::Result<()> {
    let mut arguments = std::env::args_os().skip(2);
    let mut next = || arguments.next().ok_or(io::ErrorKind::InvalidInput);
    let (folder, address) = (std::path::PathBuf::from(next()?), next()?);
    let _ = fs::write(folder.join(FILE), "changed");
    let _ = fs::set_permissions(folder.join(FILE), fs::Permissions::from_mode(0o700));
    let _ = TcpStream::connect(&*address.to_string_lossy());
    let _ = UnixStream::connect(folder.join(SOCKET));

    let own = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    TcpStream::connect(own.local_addr()?)?;
    fs::write(FILE, "")
}
