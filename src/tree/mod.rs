//! The files of a project at one moment, each with the id of its content and its mode. A check's
//! result is stored under the id of the tree that it ran on.

pub mod ignored;
pub mod moment;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::base::content::{self, Content};
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, hash, limits, path, platform};
use crate::change::ChangeSet;
use crate::git::{self, Repo, Version};
use crate::lang::Language;
use crate::project::{OnDisk, Storage};

/// The kinds of entry that git knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Plain,
    Executable,
    Link,
    Submodule,
}

#[derive(Clone, PartialEq)]
pub struct Entry {
    pub id: Arc<str>,
    pub mode: Mode,
}

#[derive(Clone, Default, PartialEq)]
pub struct Tree(BTreeMap<Arc<str>, Entry>);

/// The tree on disk at one moment, with what it takes to tell cheaply whether it still is that.
#[derive(Default)]
pub struct DiskState {
    pub tree: Tree,
    /// The commit at HEAD, if git vouched for the files that are not `dirty`.
    head: Option<String>,
    dirty: Vec<String>,
}

impl DiskState {
    pub fn read(root: &Path) -> Answer<Self> {
        if let Some(repo) = Repo::around(root) {
            let head = repo.head().ok().flatten();
            let (index, dirty) = std::thread::scope(|scope| {
                let index = scope.spawn(|| Tree::stored(&repo, &Version::Index));
                let dirty = dirty_paths(&repo, root);
                (index.join(), dirty)
            });
            if let (Ok(Ok(index)), Ok(dirty)) = (index, dirty) {
                let tree = index.with_files(root, dirty.clone());
                return Ok(Self { tree, head, dirty });
            }
        }
        let tree = Tree::without_git(root)?;
        Ok(Self {
            tree,
            ..Self::default()
        })
    }

    /// The tree that is on disk now. While HEAD stays, only a file that is or was dirty can differ.
    pub fn read_again(&self, root: &Path) -> Answer<Tree> {
        match Repo::around(root)
            .filter(|repo| self.head.is_some() && repo.head().ok().flatten() == self.head)
        {
            Some(repo) => Ok(self.tree.clone().with_files(
                root,
                [self.dirty.clone(), dirty_paths(&repo, root)?].concat(),
            )),
            None => Tree::on_disk(root),
        }
    }
}

fn dirty_paths(repo: &Repo, root: &Path) -> Answer<Vec<String>> {
    Ok(repo
        .dirty()?
        .iter()
        .map(|file| disk::relative(file, root))
        .collect())
}

impl Entry {
    fn on_disk(file: &Path) -> Option<Self> {
        let metadata = file.symlink_metadata().ok()?;
        if let Ok(target) = file.read_link() {
            let id = git::blob_id(target.as_os_str().as_encoded_bytes())?;
            let mode = Mode::Link;
            return Some(Self {
                id: id.into(),
                mode,
            });
        }
        let id = match disk::read(file) {
            Content::Bytes(bytes) if metadata.len() == bytes.len() as u64 => git::blob_id(&bytes)?,
            _ => disk::stamp(file)?,
        };
        let mode = match metadata.is_dir() {
            true => Mode::Submodule,
            false if platform::is_executable(&metadata) => Mode::Executable,
            false => Mode::Plain,
        };
        Some(Self {
            id: id.into(),
            mode,
        })
    }
}

impl Tree {
    pub fn on_disk(root: &Path) -> Answer<Self> {
        Ok(DiskState::read(root)?.tree)
    }

    fn without_git(root: &Path) -> Answer<Self> {
        // With no git to vouch for any file, each has to be read.
        let storage = OnDisk {
            root: root.to_owned(),
            repo: None,
        };
        let paths = storage.paths()?;
        if paths.len() > limits::COPIED_FILES {
            return Err(Unknown::because(format!(
                "git does not know this folder, and it has over {} files; make it a repository",
                limits::COPIED_FILES
            )));
        }
        Ok(Self::default().with_files(root, paths))
    }

    pub fn stored(repo: &Repo, version: &Version) -> Answer<Self> {
        let mut files = Vec::new();
        for (path, entry) in repo.listing(version)?.iter() {
            let mode = match entry.mode {
                _ if entry.is_skipped => continue,
                0o100_755 if cfg!(unix) => Mode::Executable,
                0o120_000 => Mode::Link,
                0o160_000 => Mode::Submodule,
                _ => Mode::Plain,
            };
            let id = entry.id.as_str().into();
            files.push((path.as_str().into(), Entry { id, mode }));
        }
        Ok(Self(files.into_iter().collect()))
    }

    fn with_files(mut self, root: &Path, paths: Vec<String>) -> Self {
        for path in paths {
            let is_tracked = self.0.remove(&*path).is_some();
            if !is_tracked && ignored::is_made_by_tool(root, &path) {
                continue;
            }
            let entry = Entry::on_disk(&root.join(&path));
            self.0.extend(entry.map(|entry| (path.into(), entry)));
        }
        self
    }

    /// This tree without the change. A file that was not reviewed stays as it is now.
    pub fn before(&self, change: &ChangeSet) -> Answer<Self> {
        let mut files = self.0.clone();
        let changed = || change.files.iter().filter(|file| !file.is_ignored);
        for file in changed() {
            files.remove(&*file.path);
        }
        for file in changed() {
            let Some(old) = &file.before else { continue };
            // A change does not record links, and one may have taken the place of the file's
            // folder.
            for folder in path::folders_above(&old.path) {
                files.remove(folder);
            }
            if content::is_stand_in(&old.text) {
                let entry = self.get(&old.path).cloned();
                files.extend(entry.map(|entry| (old.path.as_str().into(), entry)));
                continue;
            }
            let unhashed = || Unknown::because(format!("{} cannot be hashed", old.path));
            let id = git::blob_id(old.bytes()).ok_or_else(unhashed)?.into();
            // A change does not record modes, so that of a deleted file is a guess.
            let mode = match self.get(&file.path).map(|entry| entry.mode) {
                Some(mode @ (Mode::Plain | Mode::Executable)) => mode,
                _ if old.text.starts_with("#!") => Mode::Executable,
                _ => Mode::Plain,
            };
            files.insert(old.path.as_str().into(), Entry { id, mode });
        }
        Ok(Self(files))
    }

    #[cfg(test)]
    pub fn of_paths(paths: &[&str]) -> Self {
        let entry = Entry {
            id: "".into(),
            mode: Mode::Plain,
        };
        Self(
            paths
                .iter()
                .map(|&path| (path.into(), entry.clone()))
                .collect(),
        )
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        self.0.get(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|path| &**path)
    }

    pub fn paths_under(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = path::child(folder, "");
        let later = self.0.range(Arc::from(&*prefix)..).map(|(path, _)| &**path);
        later.take_while(move |path| path.starts_with(&prefix))
    }

    /// Whether `path` is a file, or a folder with one.
    pub fn has(&self, path: &str) -> bool {
        self.0.contains_key(path) || self.paths_under(path).next().is_some()
    }

    /// An id that depends only on the content of the files that count, and not on whether it is
    /// committed.
    pub fn id(&self, counts: impl Fn(&str) -> bool) -> String {
        let mut bytes = Vec::new();
        for (path, entry) in self.0.iter().filter(|(path, _)| counts(path)) {
            for part in [
                path.as_bytes(),
                b"\0",
                entry.id.as_bytes(),
                &[entry.mode as u8],
            ] {
                bytes.extend_from_slice(part);
            }
        }
        hash(&bytes)
    }

    /// The paths that only one of the two trees has, or that differ between them.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let mut paths = Vec::new();
        let mut others = other.0.iter().peekable();
        for (path, entry) in &self.0 {
            while let Some((gained, _)) = others.next_if(|(theirs, _)| *theirs < path) {
                paths.push(gained);
            }
            if others
                .next_if(|(theirs, _)| *theirs == path)
                .is_none_or(|(_, theirs)| theirs != entry)
            {
                paths.push(path);
            }
        }
        paths.extend(others.map(|(gained, _)| gained));
        paths.into_iter().map(|path| &**path)
    }

    /// Like [`Self::differences`], but a file that only `later` has is taken for some tool's
    /// output, unless it is a program.
    pub fn edits_in<'a>(&'a self, later: &'a Self) -> impl Iterator<Item = &'a str> {
        self.differences(later)
            .filter(|path| self.get(path).is_some() || Language::of(path, "").is_program())
    }
}

pub fn is_document(path: &str) -> bool {
    ["md", "mdx", "rst", "adoc"].contains(&path::extension(path))
}
