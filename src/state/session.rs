//! The records of one agent session.

use std::fs::{File, TryLockError};
use std::io;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::own::RECORD_KINDS;
use super::{
    Store, append_line, file_name, in_folder, private_file, read_json, try_lock, write, write_json,
    write_once,
};
use crate::base::disk::entries;
use crate::base::hash;
use crate::base::text::listed;

pub struct Session {
    store: Store,
    folder: PathBuf,
}

impl Session {
    pub(super) fn new(store: Store, folder: PathBuf) -> Self {
        Self { store, folder }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn path(&self, kind: &str, id: &str) -> PathBuf {
        debug_assert!(listed(RECORD_KINDS, kind), "it would never be pruned");
        self.folder.join(format!("{kind}.{}", file_name(id)))
    }

    /// A record that is missing or damaged is `None`.
    pub fn load<T: DeserializeOwned>(&self, kind: &str, id: &str) -> Option<T> {
        read_json(&self.path(kind, id))
    }

    pub fn load_all<T: DeserializeOwned>(&self, kind: &str) -> Vec<T> {
        let mut files = entries(&self.folder);
        files.retain(|file| file.file_stem().is_some_and(|stem| stem == kind));
        files.iter().filter_map(|file| read_json(file)).collect()
    }

    pub fn save(&self, kind: &str, id: &str, record: &impl Serialize) -> io::Result<()> {
        write_json(&self.path(kind, id), record)
    }

    /// Keeps a record that is there already, and returns whether this one is the first.
    pub fn save_once(&self, kind: &str, id: &str, record: &impl Serialize) -> io::Result<bool> {
        match write_once(&self.path(kind, id), &serde_json::to_vec(record)?) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Adds a row to a record that is JSON Lines.
    pub fn append(&self, kind: &str, id: &str, row: &impl Serialize) -> io::Result<()> {
        append_line(&self.path(kind, id), row)
    }

    /// Returns whether this call removed the record.
    pub fn remove(&self, kind: &str, id: &str) -> bool {
        std::fs::remove_file(self.path(kind, id)).is_ok()
    }

    /// `None` while another process holds the lock. A lock ends with its process, however that
    /// ends.
    pub fn try_lock(&self, kind: &str, id: &str) -> io::Result<Option<File>> {
        try_lock(&self.path(kind, id))
    }

    /// Waits for the lock.
    pub fn lock(&self, kind: &str, id: &str) -> io::Result<File> {
        let file = self.open_lock(kind, id)?;
        file.lock().map(|()| file)
    }

    /// Takes a lock that several processes can hold at once.
    pub fn lock_shared(&self, kind: &str, id: &str) -> io::Result<File> {
        let file = self.open_lock(kind, id)?;
        file.lock_shared().map(|()| file)
    }

    fn open_lock(&self, kind: &str, id: &str) -> io::Result<File> {
        let open = || private_file().write(true).open(self.path(kind, id));
        in_folder(&self.folder, open)
    }

    pub fn is_locked(&self, kind: &str, id: &str) -> bool {
        let file = File::open(self.path(kind, id));
        file.is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// Stores `bytes` once, and returns the name under which they are kept.
    pub fn put(&self, bytes: &[u8]) -> io::Result<String> {
        let name = hash(bytes);
        let path = self.path("content", &name);
        if !path
            .metadata()
            .is_ok_and(|stored| stored.len() == bytes.len() as u64)
        {
            write(&path, bytes)?;
        }
        Ok(name)
    }

    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.path("content", name))
            .ok()
            .filter(|bytes| hash(bytes) == name)
    }

    /// Leaves a message for the user, to be passed on at the main agent's next stop.
    pub fn leave_notice(&self, from: &str, message: &str) -> io::Result<()> {
        write_json(&self.folder.join("notices").join(file_name(from)), &message)
    }

    /// Each message is returned to one caller only.
    pub fn take_notices(&self) -> Vec<String> {
        let take = |path: PathBuf| read_json(&path).filter(|_| std::fs::remove_file(&path).is_ok());
        entries(&self.folder.join("notices"))
            .into_iter()
            .filter_map(take)
            .collect()
    }
}
