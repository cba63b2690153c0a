//! What stopgate keeps between runs, outside any repository. The gate works on when any of it is
//! lost.

pub mod accepted;
mod agent_mark;
pub mod log;
mod own;
mod prune;
mod scratch;
mod session;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::disk::{entries, path_in_variable};
use crate::base::hash;

pub use scratch::{ScratchDir, try_lock};
pub use session::Session;

/// The folder of this version of the formats. A later version gets a folder beside it.
const FORMAT: &str = "v1";

/// Records that belong to no session.
#[derive(Clone, Copy)]
pub enum Collection {
    Trust,
    /// What checks and the reviewer said about one state of a project.
    Results,
    /// Uncommitted work that an agent destroyed.
    Lost,
    /// Findings that were handed over, and whether the user accepted them.
    Accepted,
    /// Where each project's folder was last seen.
    Places,
}

#[derive(Clone)]
pub struct Store {
    root: PathBuf,
}

impl Store {
    pub fn at(folder: &Path) -> Self {
        Self {
            root: folder.join(FORMAT),
        }
    }

    pub fn from_environment() -> Result<Self> {
        let folder = path_in_variable("STOPGATE_STATE_DIR")
            .or_else(|| Some(platform_folder()?.join("stopgate")));
        let folder =
            folder.context("there is no home folder to keep state in; set STOPGATE_STATE_DIR")?;
        Ok(Self::at(&folder))
    }

    pub fn folder(&self) -> &Path {
        &self.root
    }

    fn collection(&self, collection: Collection) -> PathBuf {
        self.root.join(match collection {
            Collection::Trust => "trust",
            Collection::Results => "results",
            Collection::Lost => "lost",
            Collection::Accepted => "accepted",
            Collection::Places => "places",
        })
    }

    /// A record that is missing or damaged is `None`.
    pub fn load<T: DeserializeOwned>(&self, collection: Collection, key: &str) -> Option<T> {
        read_json(&self.collection(collection).join(file_name(key)))
    }

    pub fn load_all<T: DeserializeOwned>(&self, collection: Collection) -> Vec<T> {
        let files = entries(&self.collection(collection));
        files.iter().filter_map(|file| read_json(file)).collect()
    }

    pub fn has_any(&self, collection: Collection) -> bool {
        self.collection(collection).exists()
    }

    pub fn save(
        &self,
        collection: Collection,
        key: &str,
        record: &impl Serialize,
    ) -> io::Result<()> {
        write_json(&self.collection(collection).join(file_name(key)), record)
    }

    pub fn remove(&self, collection: Collection, key: &str) {
        let _ = fs::remove_file(self.collection(collection).join(file_name(key)));
    }

    /// Keeps the output of a check's run beside its result, and returns the file.
    pub fn save_run_log(&self, key: &str, text: &str) -> io::Result<PathBuf> {
        let file = self
            .collection(Collection::Results)
            .join(file_name(key) + ".log");
        write(&file, text.as_bytes()).map(|()| file)
    }

    /// The file that is locked while a check runs directly in a repository.
    pub fn direct_run_lock(&self, repository: &str) -> PathBuf {
        self.root.join("runs").join(file_name(repository) + ".lock")
    }

    /// The file that is locked while checks run in the background for a working tree.
    pub fn background_lock(&self, root: &Path) -> PathBuf {
        let name = hash(root.as_os_str().as_encoded_bytes()) + ".background";
        self.root.join("runs").join(name)
    }

    fn run_mark(&self, project: &Path, client: &str, event: &str) -> PathBuf {
        self.root.join("runs").join(format!(
            "{}.{client}.{}",
            hash(project.as_os_str().as_encoded_bytes()),
            file_name(event)
        ))
    }

    /// Notes that a client's hook of `event` ran in `project` just now.
    pub fn mark_run(&self, project: &Path, client: &str, event: &str) {
        let _ = in_folder(&self.root.join("runs"), || {
            private_file()
                .write(true)
                .truncate(true)
                .open(self.run_mark(project, client, event))
        });
    }

    /// In milliseconds since 1970.
    pub fn last_run(&self, project: &Path, client: &str, event: &str) -> Option<i64> {
        crate::base::disk::modified(&self.run_mark(project, client, event))
    }

    /// For a record that the user asked for, and that could not be saved.
    pub fn write_error(&self, error: io::Error) -> anyhow::Error {
        let folder = self.root.display();
        anyhow::anyhow!(
            "cannot write to {folder} ({error}); check its permissions, or set STOPGATE_STATE_DIR"
        )
    }

    /// Whether a record can be written.
    pub fn probe(&self) -> io::Result<()> {
        staged(&self.root.join("probe"), b"probe").map(drop)
    }

    /// The file of one record in each session that has it.
    pub fn in_every_session(&self, kind: &str, id: &str) -> Vec<PathBuf> {
        let sessions = entries(&self.root.join("sessions")).into_iter();
        let files = sessions.map(|folder| Session::new(self.clone(), folder).path(kind, id));
        files.filter(|file| file.is_file()).collect()
    }

    pub fn session(&self, id: &str) -> Session {
        Session::new(self.clone(), self.root.join("sessions").join(file_name(id)))
    }
}

fn platform_folder() -> Option<PathBuf> {
    if let Some(folder) = path_in_variable("XDG_STATE_HOME").filter(|folder| folder.is_absolute()) {
        return Some(folder);
    }
    match std::env::consts::OS {
        "windows" => path_in_variable("LOCALAPPDATA"),
        "macos" => Some(std::env::home_dir()?.join("Library/Application Support")),
        _ => Some(std::env::home_dir()?.join(".local/state")),
    }
}

/// An id comes from outside, so it names a file only when it cannot name another place.
pub fn file_name(id: &str) -> String {
    let is_plain = (1..=80).contains(&id.len())
        && id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain {
        id.to_owned()
    } else {
        hash(id.as_bytes())
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn write_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    write(path, &serde_json::to_vec(value)?)
}

/// One write keeps parallel hooks apart, and the leading newline ends a line that was cut short.
fn append_line(path: &Path, value: &impl Serialize) -> io::Result<()> {
    let line = format!("\n{}", serde_json::to_string(value)?);
    let open = || private_file().append(true).open(path);
    in_folder(path.parent().unwrap_or(path), open)?.write_all(line.as_bytes())
}

/// A reader sees the old content or the new, never a part.
fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    staged(path, bytes)?
        .persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

/// Like [`write`], but the first writer wins.
fn write_once(path: &Path, bytes: &[u8]) -> io::Result<()> {
    staged(path, bytes)?
        .persist_noclobber(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

fn staged(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    let mut file = in_folder(folder, || tempfile::NamedTempFile::new_in(folder))?;
    file.write_all(bytes)?;
    Ok(file)
}

fn private_file() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// Runs `open`, and again after creating `folder` if that fails.
fn in_folder<T>(folder: &Path, open: impl Fn() -> io::Result<T>) -> io::Result<T> {
    open().or_else(|_| {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        open()
    })
}
