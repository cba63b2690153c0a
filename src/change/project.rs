//! The files around a change: on disk, in the index or in a commit.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::Project;
use crate::base::{disk, path};
use crate::git::{Repo, Version};
use crate::lang::Source;

pub struct OnDisk {
    pub root: PathBuf,
    pub repo: Option<Arc<Repo>>,
}

impl Project for OnDisk {
    fn list(&self, folder: &str) -> Option<Vec<String>> {
        let entries = std::fs::read_dir(self.root.join(folder))
            .into_iter()
            .flatten()
            .flatten();
        let names: Vec<_> = entries
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect();
        (!names.is_empty()).then_some(names)
    }

    fn exists(&self, path: &str) -> bool {
        // A sparse checkout leaves files of the project off the disk.
        self.root.join(path).symlink_metadata().is_ok()
            || self
                .repo
                .as_ref()
                .is_some_and(|repo| repo.is_outside_checkout(path))
    }

    fn read(&self, path: &str) -> Option<Source> {
        let place = disk::real(&self.root.join(path));
        place.starts_with(&self.root).then_some(())?;
        Some(Source::new(path, disk::read(&place).bytes()?))
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.repo
            .as_ref()
            .is_some_and(|repo| repo.ignores(path.as_ref()))
    }

    fn mentioning(&self, text: &str, extensions: &[&str]) -> Vec<String> {
        if let Some(repo) = &self.repo {
            return repo.grep(None, text, extensions);
        }
        let paths = disk::files_under(&self.root).map(|file| disk::relative(&file, &self.root));
        let paths = paths.filter(|path| {
            extensions.contains(&path::extension(path)) && !path.contains("node_modules/")
        });
        paths
            .filter(|path| self.read(path).is_some_and(|file| file.text.contains(text)))
            .collect()
    }

    fn converts_endings(&self, path: &str) -> bool {
        self.repo
            .as_ref()
            .is_some_and(|repo| repo.converts_endings(path))
    }

    fn differing_on_disk(&self) -> Vec<String> {
        Vec::new()
    }
}

pub struct Stored {
    repo: Arc<Repo>,
    version: Version,
    folders: OnceLock<HashMap<String, BTreeSet<String>>>,
}

impl Stored {
    pub fn new(repo: &Arc<Repo>, version: Version) -> Self {
        Self {
            repo: Arc::clone(repo),
            version,
            folders: OnceLock::new(),
        }
    }
}

impl Project for Stored {
    fn list(&self, folder: &str) -> Option<Vec<String>> {
        let folders = self.folders.get_or_init(|| {
            let mut folders: HashMap<String, BTreeSet<String>> = HashMap::new();
            for file in self.repo.paths(&self.version) {
                let mut path = file.as_str();
                while !path.is_empty()
                    && folders
                        .entry(path::folder(path).to_owned())
                        .or_default()
                        .insert(path::name(path).to_owned())
                {
                    path = path::folder(path);
                }
            }
            folders
        });
        Some(folders.get(folder)?.iter().cloned().collect())
    }

    fn read(&self, path: &str) -> Option<Source> {
        Some(Source::new(
            path,
            self.repo.file(&self.version, path).bytes()?,
        ))
    }

    fn is_ignored(&self, path: &str) -> bool {
        if self.version == Version::Index {
            return self.repo.ignores(path.as_ref());
        }
        // A commit is judged by its own ignore files, and may have no working tree.
        let mut folders = std::iter::successors(Some(path::folder(path)), |folder| {
            (!folder.is_empty()).then(|| path::folder(folder))
        });
        let verdict = folders.find_map(|folder| {
            let file = self.read(format!("{folder}/.gitignore").trim_start_matches('/'))?;
            let mut rules = ignore::gitignore::GitignoreBuilder::new(".");
            file.lines()
                .for_each(|(_, line)| drop(rules.add_line(None, line)));
            let rules = rules.build().ok()?;
            let found = rules
                .matched_path_or_any_parents(path[folder.len()..].trim_start_matches('/'), false);
            (!found.is_none()).then(|| found.is_ignore())
        });
        verdict == Some(true)
    }

    fn mentioning(&self, text: &str, extensions: &[&str]) -> Vec<String> {
        self.repo.grep(Some(&self.version), text, extensions)
    }

    fn converts_endings(&self, path: &str) -> bool {
        // What is stored has been converted already, unless the conversion itself is new.
        let attributes = self.read(".gitattributes");
        attributes.is_some_and(|file| file.text.contains("text") || file.text.contains("eol"))
            && self
                .read(path)
                .is_some_and(|file| !file.text.contains("\r\n"))
    }

    fn differing_on_disk(&self) -> Vec<String> {
        let (root, head) = (
            self.repo.root(),
            self.repo.commit("HEAD").map(|head| head.id),
        );
        let (Ok(dirty), Ok(deltas)) = (
            self.repo.dirty(),
            self.repo.deltas(head.as_deref(), &self.version),
        ) else {
            return self.repo.paths(&self.version);
        };
        let tracked: BTreeSet<_> = self.repo.paths(&self.version).into_iter().collect();
        let dirty = dirty
            .iter()
            .map(|file| disk::relative(file, root))
            .filter(|path| tracked.contains(path));
        let differs = |path: &String| {
            let on_disk = disk::read(&root.join(path));
            super::versioned::checked_out(&self.repo, &self.version, path, &on_disk) != on_disk
        };
        dirty
            .chain(deltas.into_iter().map(|delta| delta.path))
            .filter(differs)
            .collect()
    }
}
