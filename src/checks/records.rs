//! What checks said about earlier states of a project.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::job::Job;
use super::results::Results;
use super::tree::Tree;
use crate::base::hash;
use crate::state::{Collection, Store};

/// Where a run took place. A copy may lack what the project has, such as `.git` or build output,
/// and fail for that alone.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Place {
    #[default]
    Project,
    CopyWithChange,
    /// As a baseline. Its failures were never confirmed, so they stand for no other run.
    CopyWithoutChange,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    #[serde(default)]
    place: Place,
    /// The files that the check was given.
    files: Vec<String>,
    /// The fingerprints of all the tree, and of what git ignores beside it.
    whole: String,
    surroundings: String,
    pub results: Results,
    /// What it said when its failing tests were run again.
    pub rerun: Option<Results>,
}

/// The last run of a check in a project, for `doctor`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LastRun {
    pub milliseconds: u64,
    pub trouble: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub store: Option<&'a Store>,
    pub root: &'a Path,
    pub surroundings: &'a str,
}

impl Records<'_> {
    fn key(&self, job: &Job, tree: &Tree) -> String {
        let state = tree.fingerprint(|file| job.check.reads(file));
        // Two runs of one tool in one folder differ in their first file.
        let first = job.scope.files.first().filter(|_| job.check.is_detected());
        let parts = (
            self.root,
            job.check.identity(self.root, &job.scope.folder),
            &job.scope.folder,
            first,
            state,
        );
        hash(format!("{parts:?}").as_bytes())
    }

    fn load(&self, job: &Job, tree: &Tree) -> Option<Record> {
        self.store?.load(Collection::Results, &self.key(job, tree))
    }

    /// A record that can stand for running the job at `place` now.
    pub fn same_run(&self, job: &Job, tree: &Tree, place: Place) -> Option<Record> {
        let record = self.load(job, tree)?;
        let is_same =
            record.files == job.files_in(tree) && record.surroundings == self.surroundings;
        let still_holds =
            record.results.is_clean() || record.place == place && is_of_whole(&record, job, tree);
        (is_same && still_holds).then_some(record)
    }

    /// Results that cover at least the job's files, in that very state, and that can be compared
    /// with those of a run at `place`.
    pub fn baseline(&self, job: &Job, tree: &Tree, place: Place) -> Option<Results> {
        let record = self.load(job, tree)?;
        // What a copy lacks would look like a new failure. The other way round, it only looks old.
        if record.place == Place::Project && place != Place::Project {
            return None;
        }
        let covers = job
            .files_in(tree)
            .iter()
            .all(|file| record.files.contains(file));
        let is_as_wide = covers && record.files.is_empty() == job.scope.files.is_empty();
        // Where no copy may be made, an older record is all that there is.
        let is_recent = record.surroundings == self.surroundings || !job.check.copies();
        (is_as_wide && is_recent && is_of_whole(&record, job, tree)).then_some(record.results)
    }

    pub fn keep(
        &self,
        job: &Job,
        tree: &Tree,
        place: Place,
        results: &Results,
        rerun: Option<&Results>,
    ) {
        let Some(store) = self.store else { return };
        let record = Record {
            place,
            files: job.files_in(tree),
            whole: tree.fingerprint(|_| true),
            surroundings: self.surroundings.to_owned(),
            results: results.clone(),
            rerun: rerun.cloned(),
        };
        // Without the record, the check only runs again.
        let _ = store.save(Collection::Results, &self.key(job, tree), &record);
    }
}

fn is_of_whole(record: &Record, job: &Job, tree: &Tree) -> bool {
    !job.check.may_read_anything() || record.whole == tree.fingerprint(|_| true)
}

impl LastRun {
    fn key(root: &Path, id: &str) -> String {
        hash(format!("{:?}", ("last run", root, id)).as_bytes())
    }

    pub fn of(store: &Store, root: &Path, id: &str) -> Option<Self> {
        store.load(Collection::Results, &Self::key(root, id))
    }

    pub fn keep(&self, store: &Store, root: &Path, id: &str) {
        let _ = store.save(Collection::Results, &Self::key(root, id), self);
    }
}
