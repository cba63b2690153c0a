//! The two states that checks compare, with and without the change, and a place to run on each.

use std::io;
use std::sync::OnceLock;
use std::time::SystemTime;

use super::copy::ignored::Ignored;
use super::copy::{self, Blueprint};
use super::job::{DueCheck, Job, Stage};
use super::process::Trouble;
use super::records::Place;
use super::site::Site;
use super::tree::{Tree, is_document};
use crate::base::unknown::Answer;
use crate::change::ChangeSet;
use crate::state::{Store, Workshop};

/// Made when it is first needed.
type LazySite = OnceLock<Result<Site, Trouble>>;

pub struct Stages<'a> {
    change: &'a ChangeSet,
    store: Option<&'a Store>,
    pub on_disk: Tree,
    pub after: Tree,
    pub before: Tree,
    pub ignored: Ignored,
    /// The files in which the disk differs from each of the two states.
    unlike_after: Vec<String>,
    unlike_before: Vec<String>,
    in_project: LazySite,
    copy_of_after: LazySite,
    copy_of_before: LazySite,
}

impl<'a> Stages<'a> {
    pub fn of(change: &'a ChangeSet, store: Option<&'a Store>) -> Answer<Self> {
        let stored = change.after.storage().version();
        let on_disk = match stored {
            Some((repo, _)) if repo.is_bare() => Tree::default(),
            _ => Tree::on_disk(&change.root)?,
        };
        let after = match stored {
            Some((repo, version)) => Tree::stored(repo, version)?,
            None => on_disk.clone(),
        };
        let before = after.before(change)?;
        let unlike = |tree: &Tree| {
            tree.differences(&on_disk)
                .into_iter()
                .map(str::to_owned)
                .collect()
        };
        Ok(Self {
            change,
            store,
            unlike_after: unlike(&after),
            unlike_before: unlike(&before),
            ignored: Ignored::beside(&on_disk, &change.root),
            on_disk,
            after,
            before,
            in_project: LazySite::new(),
            copy_of_after: LazySite::new(),
            copy_of_before: LazySite::new(),
        })
    }

    /// Where `job` sees the change: in the project itself, if its disk is what is under review.
    pub fn place_of(&self, job: &Job) -> Place {
        if job.scope.needs_copy || self.unlike_on_disk(job).is_some() {
            Place::CopyWithChange
        } else {
            Place::Project
        }
    }

    /// A file that matters to `job`, and that the disk has in another version than the change.
    fn unlike_on_disk(&self, job: &Job) -> Option<&String> {
        self.unlike_after.iter().find(|file| matters_to(job, file))
    }

    pub fn with_change(&self, job: &Job) -> Result<Stage<'_>, Trouble> {
        if !job.check.copies()
            && let Some(file) = self.unlike_on_disk(job)
        {
            return Err(Trouble::new(format!(
                "could not run, since {file} on disk is not the version under review; \
                 stage or stash the rest, or check the commit out"
            )));
        }
        let site = match self.place_of(job) {
            Place::Project => self.in_project.get_or_init(|| {
                let workshop = self.workshop("tools").map_err(uncopied)?;
                Ok(Site::in_project(self.change.root.clone(), workshop))
            }),
            _ => self
                .copy_of_after
                .get_or_init(|| self.copy(&self.after, "after", &self.unlike_after)),
        };
        Ok(Stage {
            site: site.as_ref().map_err(Clone::clone)?,
            tree: &self.after,
            foreign: &self.unlike_after,
        })
    }

    pub fn without_change(&self) -> Result<Stage<'_>, Trouble> {
        let site = self
            .copy_of_before
            .get_or_init(|| self.copy(&self.before, "before", &self.unlike_before));
        Ok(Stage {
            site: site.as_ref().map_err(Clone::clone)?,
            tree: &self.before,
            foreign: &self.unlike_before,
        })
    }

    pub fn has_copied(&self) -> bool {
        self.copy_of_after
            .get()
            .or(self.copy_of_before.get())
            .is_some()
    }

    fn copy(&self, tree: &Tree, purpose: &str, unlike: &[String]) -> Result<Site, Trouble> {
        log::debug!("copying the project as it is {purpose} the change");
        let blueprint = Blueprint {
            change: self.change,
            tree,
            on_disk: &self.on_disk,
            ignored: &self.ignored,
            built_before: self.first_written(unlike),
        };
        let workshop = self.workshop(purpose).map_err(uncopied)?;
        copy::make(&blueprint, workshop).map_err(uncopied)
    }

    fn first_written(&self, files: &[String]) -> Option<SystemTime> {
        let sources = files.iter().filter(|file| !is_document(file));
        sources
            .filter_map(|file| self.change.root.join(file).metadata().ok()?.modified().ok())
            .min()
    }

    fn workshop(&self, purpose: &str) -> io::Result<Workshop> {
        let kept = self
            .store
            .map(|store| store.workshop(&self.change.root, purpose));
        kept.and_then(Result::ok)
            .map_or_else(Workshop::temporary, Ok)
    }
}

fn matters_to(job: &Job, file: &str) -> bool {
    match job.check {
        DueCheck::Detected(_) => job.check.reads(file),
        DueCheck::Configured { copies: true, .. } => true,
        _ if job.check.is_given_files() => job.scope.files.iter().any(|own| own == file),
        DueCheck::Configured { check, .. } => check
            .tool
            .paths
            .as_ref()
            .is_none_or(|globs| globs.matches(file)),
    }
}

fn uncopied(error: io::Error) -> Trouble {
    Trouble::new(format!(
        "needs a copy of the project, which cannot be made ({error})"
    ))
}
