//! The whole project around a change, before and after it: on disk, in the index or in a commit.
//! Each file is read and parsed once, searches run in batches, and an answer may be "unknown".

mod on_disk;
pub mod places;
mod search;
pub mod stored;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub use on_disk::OnDisk;
pub use search::holds;
pub use stored::Stored;

use self::search::Searches;
use crate::base::content::Content;
use crate::base::globs::Globs;
use crate::base::threads::lock;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{limits, path};
use crate::git::{Repo, Version};
use crate::lang::{Files, Source};

type FolderNames = BTreeSet<String>;

/// Where the files are, as they stand after the change. Paths start at the root.
pub trait Storage: Send + Sync {
    /// Every file that git does not ignore.
    fn paths(&self) -> Answer<Vec<String>>;
    /// The names in a folder. Empty when there is no such folder.
    fn list(&self, folder: &str) -> Answer<FolderNames>;
    fn exists(&self, path: &str) -> Answer<bool>;
    fn read(&self, path: &str) -> Content;
    fn is_ignored(&self, path: &str) -> Answer<bool>;
    /// Whether line endings on disk are converted before they are stored.
    fn converts_endings(&self, path: &str) -> Answer<bool>;
    /// The index or the commit that holds the files. `None` for the disk.
    fn version(&self) -> Option<(&Repo, &Version)>;
}

/// The version that a change gives to each of its files at one moment. `None` where there is none.
pub type Versions = BTreeMap<String, Option<Arc<Source>>>;

/// The project at one moment: the storage, with the change's own files laid over it.
pub struct Project {
    shared: Arc<Shared>,
    versions: Versions,
    folders: Mutex<HashMap<String, Option<Arc<FolderNames>>>>,
}

/// What is the same before and after the change.
struct Shared {
    storage: Box<dyn Storage>,
    sources: Mutex<SourceCache>,
    searches: Searches,
}

#[derive(Default)]
struct SourceCache {
    sources: HashMap<String, Arc<Source>>,
    bytes: usize,
}

impl Project {
    pub fn new(storage: Box<dyn Storage>, versions: Versions) -> Self {
        let shared = Arc::new(Shared {
            storage,
            sources: Mutex::default(),
            searches: Searches::default(),
        });
        Self {
            shared,
            versions,
            folders: Mutex::default(),
        }
    }

    /// The same project at another moment.
    pub fn with(&self, versions: Versions) -> Self {
        Self {
            shared: Arc::clone(&self.shared),
            versions,
            folders: Mutex::default(),
        }
    }

    pub fn storage(&self) -> &dyn Storage {
        &*self.shared.storage
    }

    /// Runs every search that was asked for and got "unknown", in one pass over the project.
    /// Returns whether any was answered, which makes it worth asking again.
    pub fn run_searches(&self, excluded: &Globs, deadline: Instant) -> bool {
        self.shared.searches.run(self.storage(), excluded, deadline)
    }

    fn list_afresh(&self, folder: &str) -> Answer<FolderNames> {
        let mut names = self.storage().list(folder)?;
        let prefix = path::child(folder, "");
        let mut doubted = FolderNames::new();
        for (file, version) in self.versions.range(prefix.clone()..) {
            let Some(rest) = file.strip_prefix(&prefix) else {
                break;
            };
            let name = rest.split('/').next().unwrap_or(rest).to_owned();
            if version.is_some() {
                names.insert(name);
            } else {
                doubted.insert(name);
            }
        }
        for name in doubted {
            if !self.exists(&path::child(folder, &name))? {
                names.remove(&name);
            }
        }
        Ok(names)
    }
}

impl Files for Project {
    fn list(&self, folder: &str) -> Answer<Option<Arc<FolderNames>>> {
        if let Some(known) = lock(&self.folders).get(folder) {
            return Ok(known.clone());
        }
        let names = self.list_afresh(folder)?;
        let names = (!names.is_empty()).then(|| Arc::new(names));
        lock(&self.folders).insert(folder.to_owned(), names.clone());
        Ok(names)
    }

    fn exists(&self, path: &str) -> Answer<bool> {
        if let Some(version) = self.versions.get(path) {
            return Ok(version.is_some());
        }
        let folder = format!("{path}/");
        let next = self.versions.range(folder.clone()..).next();
        if next.is_some_and(|(file, _)| file.starts_with(&folder)) {
            return Ok(self.list(path)?.is_some());
        }
        self.storage().exists(path)
    }

    fn read(&self, path: &str) -> Answer<Option<Arc<Source>>> {
        if let Some(version) = self.versions.get(path) {
            return Ok(version.clone());
        }
        if let Some(known) = lock(&self.shared.sources).sources.get(path) {
            return Ok(Some(Arc::clone(known)));
        }
        let source = match self.storage().read(path) {
            Content::Absent => return Ok(None),
            Content::Unreadable(unknown) => {
                return Err(Unknown::because(format!("{path}: {unknown}")));
            }
            Content::Bytes(bytes) => Arc::new(Source::new(path, &bytes)),
        };
        let mut cache = lock(&self.shared.sources);
        if cache.bytes > limits::CACHED_BYTES {
            return Ok(Some(source));
        }
        cache.bytes += source.text.len();
        Ok(Some(Arc::clone(
            cache.sources.entry(path.to_owned()).or_insert(source),
        )))
    }

    fn is_ignored(&self, path: &str) -> Answer<bool> {
        self.storage().is_ignored(path)
    }

    fn mentioning(&self, texts: &[String], extensions: &[&str]) -> Answer<Vec<String>> {
        let mut paths = self.shared.searches.ask(texts, extensions)?;
        paths.retain(|path| !self.versions.contains_key(path));
        for source in self.versions.values().flatten() {
            if extensions.contains(&path::extension(&source.path))
                && texts.iter().any(|text| search::holds(&source.text, text))
            {
                paths.insert(source.path.clone());
            }
        }
        Ok(paths.into_iter().collect())
    }

    fn changed(&self) -> Vec<&str> {
        self.versions.keys().map(String::as_str).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// A project in which the change moved `old/a.py` to `new/deep/a.py`.
    fn before_and_after(root: &std::path::Path) -> (Project, Project) {
        std::fs::create_dir_all(root.join("new/deep")).unwrap();
        std::fs::write(root.join("new/deep/a.py"), "rate = 2").unwrap();
        std::fs::write(root.join("b.py"), "rate, separate").unwrap();
        let storage = OnDisk {
            root: dunce::canonicalize(root).unwrap(),
            repo: None,
        };
        let after = Project::new(Box::new(storage), Versions::new());
        let old = Arc::new(Source::new("old/a.py", b"rate = 1"));
        let before = after.with(
            [
                ("old/a.py".into(), Some(old)),
                ("new/deep/a.py".into(), None),
            ]
            .into(),
        );
        (before, after)
    }

    #[test]
    fn the_project_before_a_change_has_its_old_files_and_folders() {
        let folder = tempfile::tempdir().unwrap();
        let (before, after) = before_and_after(folder.path());
        let names =
            |project: &Project| Vec::from_iter(project.list("").unwrap().unwrap().iter().cloned());
        assert_eq!(names(&before), ["b.py", "old"]);
        assert_eq!(names(&after), ["b.py", "new"]);
        assert_eq!(
            (before.exists("new"), before.exists("old")),
            (Ok(false), Ok(true))
        );
        let [one, other] = [before, after].map(|project| project.read("b.py").unwrap().unwrap());
        assert!(Arc::ptr_eq(&one, &other));
    }

    #[test]
    fn searches_are_unknown_until_they_have_run_together() {
        let folder = tempfile::tempdir().unwrap();
        let (before, after) = before_and_after(folder.path());
        let search =
            |project: &Project, text: &str| project.mentioning(&[text.to_owned()], &["py"]);
        let run =
            || after.run_searches(&Globs::default(), Instant::now() + Duration::from_secs(60));
        assert!(search(&after, "rate").is_err() && search(&before, "par").is_err());
        assert!(run());
        assert_eq!(search(&after, "rate").unwrap(), ["b.py", "new/deep/a.py"]);
        assert_eq!(search(&before, "rate").unwrap(), ["b.py", "old/a.py"]);
        assert!(search(&after, "par").unwrap().is_empty());
        assert!(!run());
    }
}
