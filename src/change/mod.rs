//! The change under review: each file before and after, and which of its lines are new.

pub mod config_chain;
mod file;
pub mod gate_files;
pub mod lines;
pub mod lost;
mod moves;
pub mod snapshot;
pub mod turn;
pub mod versioned;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use file::{EmbeddedChange, FileChange, Retouched, Run, Status};

use self::config_chain::ConfigChain;
use self::gate_files::{CONFIG_NAMES, Tampering};
use self::lost::MissingLines;
use crate::base::content::Content;
use crate::base::finding::Unchecked;
use crate::base::unknown::Answer;
use crate::base::{disk, limits};
use crate::git::Repo;
use crate::lang::Source;
use crate::project::{OnDisk, Project, Storage, Versions};
use crate::turn::PassedCommand;

/// The change to one repository, or to a project folder that is not a repository.
pub struct ChangeSet {
    pub root: PathBuf,
    /// Sorted by path.
    pub files: Vec<FileChange>,
    pub unchecked: Vec<Unchecked>,
    /// Uncommitted work of others that the change destroyed.
    pub losses: Vec<MissingLines>,
    pub tampering: Vec<Tampering>,
    /// Empty unless the change is a turn's.
    pub conversation: Conversation,
    /// When the turn began, in milliseconds since 1970.
    pub started: Option<i64>,
    /// The turn's commands that exited with 0.
    pub passed_commands: Vec<PassedCommand>,
    /// The whole project without the change, and with it.
    pub before: Project,
    pub after: Project,
}

#[derive(Default)]
pub struct Conversation {
    pub prompt: String,
    pub last_message: String,
}

impl ChangeSet {
    /// Pairs renamed files and finds moved lines, which takes all the files together.
    fn new(
        root: PathBuf,
        files: Vec<FileChange>,
        unchecked: Vec<Unchecked>,
        storage: Box<dyn Storage>,
    ) -> Self {
        let mut files = moves::pair_renames(files);
        files.sort_by(|one, other| one.path.cmp(&other.path));
        moves::mark_moved_lines(&mut files);

        let (mut old, mut new) = (Versions::new(), Versions::new());
        // The storage answers for a deleted file's path, since a link or a folder may have that
        // path now.
        for file in files.iter().filter(|file| file.after.is_some()) {
            new.insert(file.path.clone(), file.after.clone());
            old.insert(file.path.clone(), None);
        }
        for file in files.iter().filter(|file| file.before.is_some()) {
            old.insert(file.old_path().to_owned(), file.before.clone());
        }
        let after = Project::new(storage, new);
        Self {
            root,
            files,
            unchecked,
            losses: Vec::new(),
            tampering: Vec::new(),
            conversation: Conversation::default(),
            started: None,
            passed_commands: Vec::new(),
            before: after.with(old),
            after,
        }
    }

    /// The project on disk, with nothing changed.
    pub fn none(root: &Path) -> Self {
        Self::on_disk(root, Vec::new())
    }

    fn on_disk(root: &Path, files: Vec<FileChange>) -> Self {
        let storage = OnDisk {
            root: root.to_owned(),
            repo: Repo::around(root).map(Arc::new),
        };
        Self::new(root.to_owned(), files, Vec::new(), Box::new(storage))
    }

    /// A change to a project that is on no disk. Each file is a path and its two texts.
    #[cfg(test)]
    pub fn of_texts(files: &[[&str; 3]]) -> Self {
        let text = |path, text: &str| {
            (!text.is_empty()).then(|| Arc::new(Source::new(path, text.as_bytes())))
        };
        let files = files
            .iter()
            .map(|[path, old, new]| FileChange::new(path, text(path, old), text(path, new)));
        let root = PathBuf::from("/no/such/project");
        let storage = OnDisk {
            root: root.clone(),
            repo: None,
        };
        Self::new(root, files.collect(), Vec::new(), Box::new(storage))
    }

    /// The change to the file that has this path now.
    pub fn file(&self, path: &str) -> Option<&FileChange> {
        let index = self
            .files
            .binary_search_by(|file| file.path.as_str().cmp(path));
        self.files.get(index.ok()?)
    }

    /// The change to the file that has this path now, or had it before.
    pub fn file_ever_at(&self, path: &str) -> Option<&FileChange> {
        let renamed = || self.files.iter().find(|file| file.old_path() == path);
        self.file(path).or_else(renamed)
    }

    /// The file that a new one is a copy of.
    pub fn original_of(&self, copy: &Source) -> Answer<Option<Arc<Source>>> {
        moves::original_of(copy, self)
    }
}

/// The change to one project, with the config that judges it.
pub struct Part {
    pub change: ChangeSet,
    /// The change together with what may be someone else's, if there is any such.
    pub with_doubt: Option<ChangeSet>,
    /// An even wider change that only the checks see, with the remark to add to their warnings
    /// about it.
    pub for_checks: Option<(ChangeSet, &'static str)>,
    pub config: ConfigChain,
    /// The prefix with which this project's paths are shown.
    pub prefix: String,
}

impl Part {
    pub fn new(mut change: ChangeSet, config: ConfigChain) -> Self {
        for file in config.present() {
            // Replacing a link changes the link's own name, and writing through it changes its
            // target. Check both.
            let target = disk::relative(&disk::real(&file.path), &change.root);
            if let Some(changed) = change
                .file_ever_at(&file.name)
                .or(change.file_ever_at(&target))
                && !CONFIG_NAMES.contains(&changed.old_path())
            {
                let (name, line) = (changed.path.clone(), changed.first_changed_line());
                change.tampering.push(Tampering::Config { name, line });
            }
        }
        Self {
            change,
            with_doubt: None,
            for_checks: None,
            config,
            prefix: String::new(),
        }
    }

    /// The widest version of the change, including doubtful lines and the files added for the
    /// checks.
    pub fn widest(&self) -> &ChangeSet {
        let for_checks = self.for_checks.as_ref().map(|(change, _)| change);
        for_checks
            .or(self.with_doubt.as_ref())
            .unwrap_or(&self.change)
    }

    /// Lets the checks see `files` too, in the place of the change's own versions of them.
    pub fn widen(
        &mut self,
        mut files: Vec<FileChange>,
        remark: &'static str,
        started: Option<i64>,
    ) {
        let own = self.widest();
        let paths = Vec::from_iter(files.iter().map(|file| file.path.clone()));
        files.extend(
            own.files
                .iter()
                .filter(|file| !paths.contains(&file.path))
                .cloned(),
        );
        let change = ChangeSet {
            started,
            passed_commands: own.passed_commands.clone(),
            ..ChangeSet::on_disk(&own.root, files)
        };
        self.for_checks = Some((change, remark));
    }
}

/// Counts what a review has read, so that a huge change cannot exhaust memory.
#[derive(Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    /// The content to use instead of a file once the budget is used up.
    fn refusal(&self) -> Option<Content> {
        let limit = limits::megabytes(limits::CHANGE_BYTES);
        let is_used_up = self.spent > limits::CHANGE_BYTES;
        is_used_up.then(|| {
            Content::unreadable(format!(
                "the change is larger than {limit}; review it in parts"
            ))
        })
    }

    fn spend(&mut self, content: Content) -> Content {
        self.spent += content.size();
        content
    }

    fn release(&mut self, bytes: usize) {
        self.spent = self.spent.saturating_sub(bytes);
    }

    fn admit(&mut self, read: impl FnOnce() -> Content) -> Content {
        self.refusal().unwrap_or_else(|| self.spend(read()))
    }
}

/// `None` when there is no such file.
fn source(content: &Content, path: &str) -> Answer<Option<Arc<Source>>> {
    match content {
        Content::Absent => Ok(None),
        Content::Bytes(bytes) => Ok(Some(Arc::new(Source::new(path, bytes)))),
        Content::Unreadable(unknown) => Err(unknown.clone()),
    }
}

/// The files among `contents`.
fn sources(contents: &[Content], path: &str) -> Answer<Vec<Arc<Source>>> {
    let mut found = Vec::new();
    for content in contents {
        found.extend(source(content, path)?);
    }
    Ok(found)
}
