//! Keeps a rule's hits only where they hold after the change and did not hold before it.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::Source;
use crate::rules::{Hit, Scope};

type Check<'a> = &'a dyn Fn(&FileChange) -> Vec<Hit>;

pub struct Prover<'a> {
    file: &'a FileChange,
    change: &'a ChangeSet,
    /// Searching the project is slow, so it waits until there is a hit to excuse.
    original: OnceCell<Option<Arc<Source>>>,
    /// The file from the start of each run to now, which every rule about the whole file looks at.
    since_runs: OnceCell<Vec<FileChange>>,
}

impl<'a> Prover<'a> {
    pub fn new(file: &'a FileChange, change: &'a ChangeSet) -> Self {
        Self {
            file,
            change,
            original: OnceCell::new(),
            since_runs: OnceCell::new(),
        }
    }

    pub fn prove(&self, scope: Scope, check: Check) -> Vec<Hit> {
        self.prove_through(self.file, scope, check, Some)
    }

    /// The same for `code`, the code cells of this notebook.
    pub fn prove_cells(&self, code: &FileChange, scope: Scope, check: Check) -> Vec<Hit> {
        self.prove_through(code, scope, check, |other| {
            other.cells().map(|(code, _)| code)
        })
    }

    /// `own` is this file's change as seen through `view`, which other comparisons go through too.
    fn prove_through(
        &self,
        own: &FileChange,
        scope: Scope,
        check: Check,
        view: fn(FileChange) -> Option<FileChange>,
    ) -> Vec<Hit> {
        let file = self.file;
        let between = |before: &Option<Arc<Source>>, after: &Option<Arc<Source>>| {
            view(file.compared(before.clone(), after.clone()))
                .map_or(Vec::new(), |other| new_hits(&other, scope, check))
        };
        let mut hits = if scope == Scope::File && !file.runs.is_empty() {
            // A hit is the turn's if one of its runs brought it in and no later run left it mended.
            let mut hits: Vec<Hit> = Vec::new();
            let compare = || {
                file.runs
                    .iter()
                    .map(|run| file.compared(run.before.clone(), file.after.clone()))
                    .collect()
            };
            for (index, (run, since)) in file
                .runs
                .iter()
                .zip(self.since_runs.get_or_init(compare))
                .enumerate()
            {
                let mut found = view(since.clone()).map_or(Vec::new(), |since| check(&since));
                for later in &file.runs[index..] {
                    let then = if found.is_empty() {
                        Vec::new()
                    } else {
                        between(&run.before, &later.after)
                    };
                    found.retain(|hit| then.iter().any(|it| is_same_fault(it, hit)));
                }
                found.retain(|hit| !hits.iter().any(|known| is_same_place(known, hit)));
                hits.append(&mut found);
            }
            hits
        } else {
            new_hits(own, scope, check)
        };
        if scope == Scope::Path || hits.is_empty() {
            return hits;
        }
        let find_original = || {
            self.change
                .original_of(file.text().filter(|_| file.status == Status::Created)?)
        };
        for ancestor in file
            .ancestors
            .iter()
            .chain(self.original.get_or_init(find_original))
        {
            let again = between(&Some(Arc::clone(ancestor)), &file.after);
            hits.retain(|hit| again.iter().any(|it| is_same_place(it, hit)));
        }
        hits
    }
}

/// A line that had a fault keeps it as an old one when something else on it is edited.
fn new_hits(file: &FileChange, scope: Scope, check: Check) -> Vec<Hit> {
    let mut hits = check(file);
    if scope == Scope::Lines
        && !hits.is_empty()
        && file.gone_lines().next().is_some()
        && !file.resolves_conflict
    {
        let undone = file.reversed();
        for old in check(&undone) {
            let same = |hit: &Hit| {
                file.hunk_at(hit.line) == undone.hunk_at(old.line) && is_same_fault(hit, &old)
            };
            if let Some(index) = hits.iter().position(same) {
                hits.remove(index);
            }
        }
    }
    hits
}

/// Line numbers differ between versions, so the digits in a message do not count.
fn is_same_fault(one: &Hit, other: &Hit) -> bool {
    let letters = |hit: &Hit| hit.message.replace(|c: char| c.is_ascii_digit(), "");
    one.subject == other.subject && (!one.subject.is_empty() || letters(one) == letters(other))
}

fn is_same_place(one: &Hit, other: &Hit) -> bool {
    let path = |hit: &Hit| hit.elsewhere.as_ref().map(|source| source.path.clone());
    (one.line, &one.subject, path(one)) == (other.line, &other.subject, path(other))
}
