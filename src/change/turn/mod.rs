//! A turn's own change: the transcript says which calls belong to it, and snapshots say what
//! each of them did.

pub mod edits;
mod plan;
mod resolve;
mod weave;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use self::plan::Plan;
use self::resolve::{Gap, Resolved};
use self::weave::Step;
use super::places::{Place, Places};
use super::project::OnDisk;
use super::{Budget, ChangeSet, FileChange, Part, snapshot, versioned};
use crate::base::content::Content;
use crate::base::finding::Unchecked;
use crate::base::text::decode;
use crate::base::{deadline, disk, limits};
use crate::config::Config;
use crate::git::Version;
use crate::rules::{conflict_marker, gate_changed};
use crate::state::Session;
use crate::turn::Turn;

const HIDDEN: &str =
    "later edits hide what the turn did to it; `stopgate check --worktree` reviews it as it stands";
const UNTOLD: &str = "the transcript does not show what it held";
const NO_SNAPSHOT: &str =
    "written with no snapshot of what was there before; run `stopgate install`";

#[derive(Default)]
pub struct TurnChange {
    pub parts: Vec<Part>,
    /// The files in which later edits hide what the turn did.
    pub hidden: Vec<String>,
}

struct Reading<'a> {
    turn: &'a Turn,
    plan: Plan,
    /// For each repository, the commit on which the turn began.
    starts: RefCell<HashMap<PathBuf, Option<String>>>,
}

/// What each file held when the turn after this one began. A walk from the newest turn to the
/// oldest fills it in.
#[derive(Default)]
pub struct Afterwards(HashMap<PathBuf, Content>);

/// The change of a turn that has just ended, as it stands on disk.
pub fn change(turn: &Turn, session: Option<&Session>, project: &Path) -> TurnChange {
    read(turn, session, project, None)
}

/// The change of an earlier turn, as far as its transcript and its snapshots prove it.
pub fn past_change(
    turn: &Turn,
    session: Option<&Session>,
    project: &Path,
    afterwards: &mut Afterwards,
) -> TurnChange {
    read(turn, session, project, Some(afterwards))
}

impl Afterwards {
    /// The file at the end of the turn, and the steps that led there.
    fn rewind(
        &mut self,
        path: &Path,
        touches: &[plan::Touch],
        now: Content,
    ) -> (Content, Resolved) {
        let unknown = || Content::unreadable(UNTOLD.to_owned());
        let later = self
            .0
            .remove(path)
            .or(Some(now).filter(|it| *it != Content::Absent))
            .unwrap_or_else(unknown);
        let mut resolved = resolve::resolve(touches, &later, &|| None);
        let is_whole = resolved.steps.len() == touches.len() && resolved.gap.take().is_none();
        let ends = resolved
            .steps
            .first()
            .zip(resolved.steps.last())
            .filter(|_| is_whole);
        self.0.insert(
            path.to_owned(),
            ends.map_or(later, |((_, first), _)| first.before.clone()),
        );
        (
            ends.map_or_else(unknown, |(_, (_, last))| last.after.clone()),
            resolved,
        )
    }
}

fn read(
    turn: &Turn,
    session: Option<&Session>,
    project: &Path,
    mut afterwards: Option<&mut Afterwards>,
) -> TurnChange {
    if turn.calls.is_empty() {
        return TurnChange::default();
    }
    let places = Places::new(project);
    let reading = Reading {
        turn,
        plan: Plan::of(turn, session, &places),
        starts: RefCell::default(),
    };
    let mut result = TurnChange::default();
    let mut projects: BTreeMap<PathBuf, (Place, Vec<FileChange>, Vec<Unchecked>)> = BTreeMap::new();
    let mut files = BTreeMap::new();
    let mut budget = Budget::default();
    for (path, touches) in &reading.plan.files {
        let Some(place) = places.of(path) else {
            continue;
        };
        // A snapshot holds no ignored file, so only the others need asking about.
        let is_ignored = !touches
            .iter()
            .any(|it| matches!(it.known, plan::Known::Snapshot(_)))
            && place.ignores(path);
        if !is_ignored || gate_changed::watches(&place.relative(path)) {
            let disk = budget.admit(|| disk::read(path));
            let (disk, resolved) = match &mut afterwards {
                Some(afterwards) => afterwards.rewind(path, touches, disk),
                None => {
                    let resolved =
                        resolve::resolve(touches, &disk, &|| reading.base(&place, path, &disk));
                    (disk, resolved)
                }
            };
            files.insert(path.as_path(), (place, disk, resolved, is_ignored));
        }
    }

    let deadline = deadline::within(limits::RULES_TIME);
    for (&path, (place, disk, resolved, is_ignored)) in &files {
        let (_, changed, unchecked) = projects
            .entry(place.root.clone())
            .or_insert_with(|| (place.clone(), Vec::new(), Vec::new()));
        let name = place.relative(path);
        let steps: Vec<_> = resolved
            .steps
            .iter()
            .map(|(_, step)| step.clone())
            .collect();
        let woven = match disk {
            Content::Unreadable(reason) => Err(reason.clone()),
            _ if std::time::Instant::now() > deadline => Err(
                crate::base::unknown::Unknown::because("the review ran out of time"),
            ),
            _ => weave::change(&name, &steps, disk),
        };
        match (woven, resolved.gap.filter(|_| !is_ignored)) {
            (Err(reason), _) => unchecked.push(Unchecked::new(&name, reason)),
            (Ok(file), gap) => {
                unchecked.extend(gap.map(|gap| {
                    Unchecked::new(
                        &name,
                        if gap == Gap::Hidden {
                            HIDDEN
                        } else {
                            NO_SNAPSHOT
                        },
                    )
                }));
                result
                    .hidden
                    .extend((gap == Some(Gap::Hidden)).then(|| places.prefix(&place.root) + &name));
                let Some(mut file) = file else { continue };
                let ancestors =
                    reading.ancestors(path, resolved, |origin| files.get(origin).map(|it| &it.2));
                file.ancestors = ancestors
                    .iter()
                    .filter_map(|it| crate::change::source(it, &name).ok().flatten())
                    .collect();
                file.resolves_conflict = reading.resolves_conflict(place, path, resolved);
                file.is_ignored = *is_ignored;
                changed.push(file);
            }
        }
    }
    let too_many = format!(
        "one command wrote more than {} files or {} here; `stopgate check --worktree` reviews them",
        limits::SNAPSHOT_FILES,
        limits::megabytes(limits::SNAPSHOT_BYTES)
    );
    let skipped = reading
        .plan
        .skipped
        .iter()
        .map(|folder| (folder, too_many.as_str()));
    for (folder, reason) in skipped.chain(
        reading
            .plan
            .unlisted
            .iter()
            .map(|folder| (folder, NO_SNAPSHOT)),
    ) {
        let Some(place) = places.of(folder).filter(|place| !place.ignores(folder)) else {
            continue;
        };
        let entry = Unchecked::new(
            Some(place.relative(folder))
                .filter(|it| !it.is_empty())
                .unwrap_or(".".to_owned()),
            reason,
        );
        let (.., unchecked) = projects
            .entry(place.root.clone())
            .or_insert_with(|| (place, Vec::new(), Vec::new()));
        if !unchecked.contains(&entry) {
            unchecked.push(entry);
        }
    }

    for (root, (place, changed, unchecked)) in projects
        .into_iter()
        .filter(|(_, it)| !it.1.is_empty() || !it.2.is_empty())
    {
        let config = Config::load(|name| {
            let at_prompt = || {
                turn.prompt_ids
                    .iter()
                    .find_map(|id| snapshot::config_at_prompt(session?, id, &root, name))
            };
            let before_edits = || {
                let (place, disk, resolved, _) = files.get(root.join(name).as_path())?;
                let first = resolved
                    .steps
                    .first()
                    .filter(|_| resolved.gap.is_none())
                    .map(|(_, step)| step.before.clone());
                Some(
                    first
                        .or_else(|| reading.base(place, &root.join(name), disk))
                        .unwrap_or(Content::Absent),
                )
            };
            at_prompt()
                .or_else(before_edits)
                .unwrap_or_else(|| crate::base::disk::read_through_link(&root.join(name)))
        });
        let project = Box::new(OnDisk {
            root: root.clone(),
            repo: place.repo,
        });
        result.parts.push(Part {
            prefix: places.prefix(&root),
            config,
            change: ChangeSet::new(root, changed, unchecked, project),
        });
    }
    result
}

impl Reading<'_> {
    /// The file in the commit on which the turn began. `None` for an untracked file that is older
    /// than the turn, since nothing says what it held.
    fn base(&self, place: &Place, path: &Path, disk: &Content) -> Option<Content> {
        let stored = place.repo.as_ref().and_then(|repo| {
            let start = self
                .starts
                .borrow_mut()
                .entry(place.root.clone())
                .or_insert_with(|| self.start(repo))
                .clone()?;
            Some(versioned::checked_out(
                repo,
                &Version::Commit(start),
                &place.relative(path),
                disk,
            ))
        });
        let born = || {
            Some(
                path.metadata()
                    .ok()?
                    .created()
                    .ok()?
                    .duration_since(UNIX_EPOCH)
                    .ok()?
                    .as_millis() as i64,
            )
        };
        let is_older = || {
            self.turn.is_recorded
                && born()
                    .zip(self.turn.started)
                    .is_some_and(|(born, started)| born + 20 < started)
        };
        stored
            .filter(|it| *it != Content::Absent)
            .or_else(|| (!is_older()).then_some(Content::Absent))
    }

    fn start(&self, repo: &crate::git::Repo) -> Option<String> {
        let mut commit = repo.commit("HEAD")?;
        for _ in 0..self.plan.commits {
            if self
                .turn
                .started
                .is_some_and(|started| commit.time < started / 1000)
            {
                break;
            }
            commit = repo.commit(commit.parents.first()?)?;
        }
        Some(commit.id)
    }

    /// What a file's content was before it was copied or moved there.
    fn ancestors<'r>(
        &self,
        path: &Path,
        own: &Resolved,
        resolved: impl Fn(&Path) -> Option<&'r Resolved>,
    ) -> Vec<Content> {
        let mut found = own.copies.clone();
        for origin in self.plan.origins(path) {
            let steps: Vec<&Step> = resolved(origin)
                .iter()
                .flat_map(|it| &it.steps)
                .map(|(_, step)| step)
                .collect();
            // Each text that no earlier step led to is someone else's work.
            let starts = steps
                .iter()
                .enumerate()
                .filter(|&(at, step)| at == 0 || steps[at - 1].after != step.before);
            let mut texts: Vec<_> = starts.map(|(_, step)| step.before.clone()).collect();
            if !self.plan.files.contains_key(origin) {
                texts.push(disk::read(origin));
            }
            if texts.iter().all(|text| text.bytes().is_none()) {
                let copying = self.plan.files[path]
                    .iter()
                    .filter(|touch| !touch.sources.is_empty());
                let calls: Vec<_> = copying.map(|touch| touch.call).collect();
                texts.extend(
                    own.steps
                        .iter()
                        .filter(|(call, _)| calls.contains(call))
                        .map(|(_, step)| step.after.clone()),
                );
            }
            found.append(&mut texts);
        }
        found
    }

    /// Whether the turn edited the file while it had a conflict, and then staged it.
    fn resolves_conflict(&self, place: &Place, path: &Path, resolved: &Resolved) -> bool {
        let has_markers = |content: &Content| {
            content.bytes().is_some_and(|bytes| {
                decode(bytes)
                    .lines()
                    .any(|line| conflict_marker::marker(line) == Some('<'))
            })
        };
        let Some((staging, repo)) = self.plan.last_staging.zip(place.repo.as_ref()) else {
            return false;
        };
        resolved.steps.iter().any(|(call, step)| {
            *call <= staging && step.before != step.after && has_markers(&step.before)
        }) && !repo.is_unmerged(&place.relative(path))
            && self
                .base(place, path, &Content::Absent)
                .is_some_and(|base| base.bytes().is_some() && !has_markers(&base))
    }
}
