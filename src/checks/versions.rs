//! The versions of the project that checks compare, and how each differs from the disk.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use super::job::Step;
use crate::base::content::Content;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{disk, limits, path, secrets};
use crate::change::ChangeSet;
use crate::isolate::Replacement;
use crate::project::stored;
use crate::tree::ignored::Ignored;
use crate::tree::{DiskState, Entry, Mode, Tree, is_document};
use crate::turn::Span;

pub struct Versions<'a> {
    pub change: &'a ChangeSet,
    pub on_disk: Tree,
    disk_state: DiskState,
    /// Under `--staged` and `--range`, this need not be what is on disk.
    pub after: Tree,
    pub before: Tree,
    pub ignored: Ignored,
    /// The ignored files that were written since the change began.
    pub new_output: Vec<String>,
    replaced_after: OnceLock<Answer<Vec<Replacement>>>,
    replaced_before: OnceLock<Answer<Vec<Replacement>>>,
}

impl<'a> Versions<'a> {
    pub fn of(change: &'a ChangeSet) -> Answer<Self> {
        let stored = change.after.storage().version();
        let disk_state = match stored {
            Some((repo, _)) if repo.is_bare() => DiskState::default(),
            _ => DiskState::read(&change.root)?,
        };
        let on_disk = disk_state.tree.clone();
        let after = match stored {
            Some((repo, version)) => Tree::stored(repo, version)?,
            None => on_disk.clone(),
        };
        let before = after.before(change)?;
        let ignored = Ignored::beside(&on_disk, &change.root);
        // Without a turn, the change began no later than its oldest file was written.
        let sources = before
            .differences(&on_disk)
            .filter(|file| !is_document(file));
        let written = sources.filter_map(|file| disk::modified(&change.root.join(file)));
        let start = change.started.or_else(|| written.min());
        let versions = Self {
            change,
            new_output: start.map_or(Vec::new(), |start| ignored.written_since(start)),
            on_disk,
            disk_state,
            after,
            before,
            ignored,
            replaced_after: OnceLock::new(),
            replaced_before: OnceLock::new(),
        };
        versions.learn_secrets();
        Ok(versions)
    }

    /// A failing test may print what it read from any `.env` file.
    fn learn_secrets(&self) {
        let ignored = self
            .ignored
            .0
            .iter()
            .flat_map(|entry| &entry.contents)
            .map(|(path, _)| path.as_str());
        for file in self.on_disk.paths().chain(ignored) {
            if secrets::is_env_file(path::name(file)) {
                secrets::learn_from(&self.change.root.join(path::folder(file)));
            }
        }
    }

    pub fn tree(&self, step: Step) -> &Tree {
        if step.is_without_change() {
            &self.before
        } else {
            &self.after
        }
    }

    /// The files on disk that a job of this step must not see.
    pub fn removed(&self, step: Step) -> Vec<String> {
        let mut paths = Vec::new();
        for path in self.on_disk.paths() {
            if self.tree(step).get(path).is_none() {
                paths.push(path.to_owned());
            }
        }
        if step == Step::CleanBaseline {
            paths.extend(self.new_output.iter().cloned());
        }
        paths
    }

    /// The files that a job of this step must see in another version than the disk has.
    pub fn replaced(&self, step: Step) -> Answer<&[Replacement]> {
        let known = if step.is_without_change() {
            &self.replaced_before
        } else {
            &self.replaced_after
        };
        let files = known.get_or_init(|| self.read_replacements(self.tree(step)));
        files.as_deref().map_err(Clone::clone)
    }

    fn read_replacements(&self, tree: &Tree) -> Answer<Vec<Replacement>> {
        let (mut files, mut size) = (Vec::new(), 0);
        for path in tree.differences(&self.on_disk) {
            let Some(entry) = tree.get(path).filter(|entry| entry.mode != Mode::Submodule) else {
                continue;
            };
            let bytes = self.content(path, entry)?;
            size += bytes.len();
            if size > limits::COPIED_BYTES {
                let limit = limits::megabytes(limits::COPIED_BYTES);
                return Err(Unknown::because(format!(
                    "could not run, since over {limit} differ from the disk; check the commit out"
                )));
            }
            files.push(Replacement {
                path: path.to_owned(),
                bytes: bytes.into(),
                mode: entry.mode,
            });
        }
        Ok(files)
    }

    fn content(&self, path: &str, entry: &Entry) -> Answer<Vec<u8>> {
        let earlier = self
            .change
            .file_ever_at(path)
            .and_then(|file| file.before.as_ref());
        if let Some(old) =
            earlier.filter(|old| crate::git::blob_id(old.bytes()).as_deref() == Some(&*entry.id))
        {
            return Ok(old.bytes().to_vec());
        }
        let content = match self.change.after.storage().version() {
            Some((repo, _)) => stored::blob(repo, Some(&*entry.id), path),
            None => Content::Absent,
        };
        match content {
            Content::Bytes(bytes) => Ok(bytes),
            _ => Err(Unknown::because(format!(
                "could not run, since git cannot give that version of {path}"
            ))),
        }
    }

    /// Whether a command that ran in `span` saw the project as it is now. The command itself may
    /// have added caches to a folder, and may have written what git ignores.
    pub fn is_untouched_since(&self, span: Span) -> bool {
        let is_older = |path: &str, time: i64| {
            disk::modified(&self.change.root.join(path)).is_none_or(|own| own <= time)
        };
        let files = self.on_disk.paths().chain(self.before.paths());
        let folders = BTreeSet::from_iter(files.flat_map(path::folders_above));
        self.after == self.on_disk
            && self.ignored.written_since(span.end + 1).is_empty()
            && folders.iter().all(|folder| is_older(folder, span.end))
            && self.on_disk.paths().all(|file| is_older(file, span.start))
    }

    /// Why the results of runs that have just ended may not be those of these versions.
    pub fn disturbance(&self) -> Option<Unknown> {
        if self.on_disk == Tree::default() {
            return None;
        }
        match self.disk_state.read_again(&self.change.root) {
            Ok(now) => {
                let file = self.on_disk.edits_in(&now).next()?;
                Some(Unknown::because(format!(
                    "{file} changed while the checks ran"
                )))
            }
            Err(unknown) => Some(unknown),
        }
    }
}
