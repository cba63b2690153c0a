//! Keeps a rule's hits only where they hold after the change and did not hold before it.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::base::unknown::{Answer, Unknown};
use crate::change::{ChangeSet, FileChange, Status};
use crate::lang::Source;
use crate::rules::{Hit, Scope};

pub type FindHits<'a> = &'a dyn Fn(&FileChange) -> Answer<Vec<Hit>>;

/// The part of a file that a rule is shown.
#[derive(Clone, Copy)]
pub enum View {
    Whole,
    /// The embedded code, such as a notebook's cells or a component's script.
    Embedded,
}

pub struct Proof {
    pub hits: Vec<Hit>,
    /// Why the hits may be older than the change after all.
    pub doubt: Option<Unknown>,
}

pub struct Prover<'a> {
    file: &'a FileChange,
    change: &'a ChangeSet,
    /// The file that this one was copied from. Searching for it is slow, so that waits until there
    /// is a hit.
    original: OnceCell<Answer<Option<Arc<Source>>>>,
    /// The change from the start of each run to the current text. All whole-file rules share these.
    since_runs: OnceCell<Vec<FileChange>>,
}

/// One rule, to be run on several comparisons of the same file.
struct RuleRun<'a> {
    view: View,
    scope: Scope,
    check: FindHits<'a>,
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

    /// `own` is this file's change as seen through `view`.
    pub fn prove(
        &self,
        own: &FileChange,
        view: View,
        scope: Scope,
        check: FindHits,
    ) -> Answer<Proof> {
        let rule = RuleRun { view, scope, check };
        let mut hits = if scope == Scope::File && !self.file.runs.is_empty() {
            self.hits_of_runs(&rule)?
        } else {
            rule.new_hits(own)?
        };
        if scope == Scope::Lines
            && let Some([now, as_written]) = self.file.retouched_pair()
        {
            let (mut kept, written) = (rule.hits_in(&now)?, rule.hits_in(&as_written)?);
            kept.retain(|hit| {
                written
                    .iter()
                    .any(|other| hit.line == other.line && is_same_fault(hit, other))
            });
            hits.append(&mut kept);
        }
        if scope == Scope::Path || hits.is_empty() {
            return Ok(Proof { hits, doubt: None });
        }
        let original = self.original.get_or_init(|| self.find_original());
        for ancestor in self.file.ancestors.iter().chain(original.iter().flatten()) {
            let again = rule.hits_in(
                &self
                    .file
                    .compared(Some(Arc::clone(ancestor)), self.file.after.clone()),
            )?;
            hits.retain(|hit| again.iter().any(|other| is_same_place(hit, other)));
        }
        Ok(Proof {
            hits,
            doubt: original.clone().err(),
        })
    }

    fn find_original(&self) -> Answer<Option<Arc<Source>>> {
        match self.file.text() {
            Some(new) if self.file.status == Status::Created => self.change.original_of(new),
            _ => Ok(None),
        }
    }

    /// A hit is the turn's if one of its runs introduced the fault and no later run fixed it.
    fn hits_of_runs(&self, rule: &RuleRun) -> Answer<Vec<Hit>> {
        let file = self.file;
        let since_runs = self.since_runs.get_or_init(|| {
            file.runs
                .iter()
                .map(|run| file.compared(run.before.clone(), file.after.clone()))
                .collect()
        });
        let mut hits: Vec<Hit> = Vec::new();
        for (index, since) in since_runs.iter().enumerate() {
            let mut found = rule.hits_in(since)?;
            for later in &file.runs[index..] {
                if found.is_empty() {
                    break;
                }
                let then =
                    rule.hits_in(&file.compared(since.before.clone(), later.after.clone()))?;
                found.retain(|hit| then.iter().any(|other| is_same_fault(hit, other)));
            }
            found.retain(|hit| !hits.iter().any(|known| is_same_place(hit, known)));
            hits.append(&mut found);
        }
        Ok(hits)
    }
}

impl RuleRun<'_> {
    /// The new hits in a comparison of the whole file.
    fn hits_in(&self, whole: &FileChange) -> Answer<Vec<Hit>> {
        match self.view {
            View::Whole => self.new_hits(whole),
            View::Embedded => whole
                .embedded()
                .map_or(Ok(Vec::new()), |embedded| self.new_hits(&embedded.code)),
        }
    }

    /// The rule's hits, without those that the replaced lines already had.
    fn new_hits(&self, file: &FileChange) -> Answer<Vec<Hit>> {
        let mut hits = (self.check)(file)?;
        if self.scope != Scope::Lines
            || hits.is_empty()
            || file.resolves_conflict
            || file.gone_lines().next().is_none()
        {
            return Ok(hits);
        }
        let undone = file.reversed();
        for old in (self.check)(&undone)? {
            let hunk = undone.hunk_at(old.line);
            if let Some(index) = hits
                .iter()
                .position(|hit| file.hunk_at(hit.line) == hunk && is_same_fault(hit, &old))
            {
                hits.remove(index);
            }
        }
        Ok(hits)
    }
}

fn is_same_fault(one: &Hit, other: &Hit) -> bool {
    one.subject == other.subject
        && (!one.subject.is_empty() || without_digits(one) == without_digits(other))
}

/// Line numbers differ between versions, so the digits in a message do not count.
fn without_digits(hit: &Hit) -> String {
    hit.message.replace(|c: char| c.is_ascii_digit(), "")
}

fn is_same_place(one: &Hit, other: &Hit) -> bool {
    one.line == other.line && one.subject == other.subject && other_file(one) == other_file(other)
}

fn other_file(hit: &Hit) -> Option<&str> {
    hit.elsewhere.as_ref().map(|source| source.path.as_str())
}
