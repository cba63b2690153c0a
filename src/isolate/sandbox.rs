//! What a supervisor is told about the sandbox of its command, and how it enters that.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Isolation;
use crate::state::ScratchDir;

#[derive(Serialize, Deserialize)]
pub struct Sandbox {
    pub isolation: Isolation,
    /// The folders in which the command's writes are real.
    pub writable: Vec<PathBuf>,
    /// For an overlay: the layers above the project, and then those above build caches.
    pub layers: Vec<Layer>,
    /// For an overlay: the files to hide.
    pub removed: Vec<PathBuf>,
    /// A folder for the sandbox's own files.
    pub workspace: PathBuf,
    pub lock: PathBuf,
    /// What the supervisor removes if stopgate is killed.
    pub leftovers: Vec<PathBuf>,
}

/// A folder whose files are seen in `place`, instead of those that are really there.
#[derive(Serialize, Deserialize)]
pub struct Layer {
    pub place: PathBuf,
    pub files: PathBuf,
    /// Writes to `place` go to `files`. Otherwise they are thrown away.
    pub takes_writes: bool,
}

impl Sandbox {
    pub fn new(isolation: Isolation, scratch: &ScratchDir) -> Self {
        Self {
            isolation,
            writable: Vec::new(),
            layers: Vec::new(),
            removed: Vec::new(),
            workspace: scratch.for_run(),
            lock: scratch.supervisors_lock(),
            leftovers: vec![scratch.for_copy(), scratch.for_run()],
        }
    }
}

/// The whole life of a supervisor.
#[cfg(unix)]
pub fn supervise() -> std::io::Result<()> {
    use std::os::unix::process::parent_id;

    use crate::exec::Ending;
    use crate::exec::supervisor::Supervisor;

    let stopgate = parent_id();
    let (supervisor, sandbox) = Supervisor::connect::<Option<Sandbox>>()?;
    let _lock = sandbox
        .as_ref()
        .map(|own| crate::state::try_lock(&own.lock));
    let run = |wrapper| {
        let exit = supervisor.watch(supervisor.start(wrapper))?;
        Ok(Ending {
            exit,
            ..Ending::default()
        })
    };
    match sandbox.as_ref().map(|own| (own.isolation, own)) {
        #[cfg(target_os = "linux")]
        Some((Isolation::Overlay, sandbox)) => super::linux::run_on_overlay(&supervisor, sandbox),
        #[cfg(target_os = "linux")]
        Some((Isolation::Landlock, sandbox)) => {
            supervisor.report(super::linux::run_confined(&supervisor, sandbox))
        }
        #[cfg(target_os = "macos")]
        Some((Isolation::Seatbelt, sandbox)) => {
            supervisor.report(super::seatbelt::wrapper(&sandbox.writable).and_then(run))
        }
        None | Some((Isolation::None, _)) => supervisor.report(run(Vec::new())),
        Some(_) => supervisor.report(Err(std::io::ErrorKind::Unsupported.into())),
    }
    if parent_id() != stopgate {
        for place in sandbox.iter().flat_map(|own| &own.leftovers) {
            crate::base::disk::remove(place)?;
        }
    }
    Ok(())
}
