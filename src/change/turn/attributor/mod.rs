//! Turns the writes of a plan into a change for each project. Each file is resolved into steps, and
//! the steps are woven into the turn's own lines.

mod ancestry;
mod config;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::afterwards::{Afterwards, PastFile};
use super::beginning::Beginning;
use super::plan::Plan;
use super::resolve::{self, Certainty, Gap, Resolved};
use super::weave;
use super::writes::{Evidence, FileWrite};
use crate::base::content::Content;
use crate::base::finding::Unchecked;
use crate::base::unknown::{Answer, Unknown};
use crate::base::{deadline, disk, limits};
use crate::change::gate_files::{Tampering, is_gate_file};
use crate::change::lost::{Loss, MissingLines};
use crate::change::{Budget, ChangeSet, Conversation, FileChange, Part, sources};
use crate::git::{self, Version};
use crate::lang::markers::Marker;
use crate::project::OnDisk;
use crate::project::places::{Place, Places};
use crate::state::Session;
use crate::turn::Turn;

#[derive(Default)]
pub struct TurnChange {
    pub parts: Vec<Part>,
    /// The files in which later edits hide what the turn did.
    pub hidden: Vec<String>,
}

impl TurnChange {
    pub(super) fn add_doubt(&mut self, possible: Self) {
        for wider in possible.parts {
            let root = &wider.change.root;
            match self.parts.iter_mut().find(|part| part.change.root == *root) {
                Some(part) => part.with_doubt = Some(wider.change),
                None => self.parts.push(Part {
                    change: ChangeSet::none(root),
                    with_doubt: Some(wider.change),
                    ..wider
                }),
            }
        }
    }
}

/// What the turn's calls did to one file.
struct FileHistory {
    place: Place,
    resolved: Resolved,
    /// The file at the end of the turn.
    end: Content,
    is_ignored: bool,
}

/// The change to one project, while it is being put together.
struct Draft {
    place: Place,
    files: Vec<FileChange>,
    unchecked: Vec<Unchecked>,
    losses: Vec<MissingLines>,
    tampering: Vec<Tampering>,
}

/// Builds a turn's change from its plan, at one level of certainty.
pub struct Attributor<'a> {
    turn: &'a Turn,
    session: Option<&'a Session>,
    places: &'a Places,
    plan: &'a Plan,
    beginning: &'a Beginning<'a>,
    certainty: Certainty,
    histories: BTreeMap<&'a Path, FileHistory>,
    /// The change to each project, by the project's root.
    drafts: BTreeMap<PathBuf, Draft>,
}

impl<'a> Attributor<'a> {
    pub fn new(
        turn: &'a Turn,
        session: Option<&'a Session>,
        places: &'a Places,
        plan: &'a Plan,
        beginning: &'a Beginning<'a>,
        certainty: Certainty,
    ) -> Self {
        Self {
            turn,
            session,
            places,
            plan,
            beginning,
            certainty,
            histories: BTreeMap::new(),
            drafts: BTreeMap::new(),
        }
    }

    /// Whether a change that may be the turn's was left out of any file.
    pub fn has_doubt(&self) -> bool {
        let mut histories = self.histories.values();
        histories.any(|history| history.resolved.has_doubt)
    }

    pub fn resolve_files(&mut self, mut afterwards: Option<&mut Afterwards>) {
        let mut budget = Budget::default();
        for (path, writes) in &self.plan.files {
            let Some(place) = self.places.of(path) else {
                log::debug!("{}: skipped, since it is in no project", path.display());
                continue;
            };
            // Snapshots never hold ignored files, so git is asked only about files without a
            // snapshot.
            let has_snapshot = writes.iter().any(|write| {
                matches!(
                    write.evidence,
                    Evidence::Snapshot(_) | Evidence::Doubted(..)
                )
            });
            let ignored = if has_snapshot {
                Ok(false)
            } else {
                place.ignores(path)
            };
            let is_ignored = match ignored {
                Ok(true) if !is_gate_file(&place.relative(path)) => {
                    log::debug!("{}: skipped, since git ignores it", path.display());
                    continue;
                }
                Ok(is_ignored) => is_ignored,
                Err(unknown) => {
                    self.leave_unchecked(&place, path, &unknown);
                    continue;
                }
            };
            let on_disk = budget.admit(|| disk::read(path));
            let (end, resolved) = match &mut afterwards {
                Some(afterwards) => match self.past_file(path, &place, writes) {
                    Some(file) => afterwards.rewind(&file, on_disk),
                    None => continue,
                },
                None => {
                    let base = || self.beginning.file(&place, path, &on_disk);
                    let resolved = resolve::resolve(writes, &on_disk, &base, self.certainty);
                    (on_disk, resolved)
                }
            };
            self.histories.insert(
                path,
                FileHistory {
                    place,
                    resolved,
                    end,
                    is_ignored,
                },
            );
        }
    }

    /// In a replay, returns the file with its writes, and skips those that a later git command of
    /// the turn undid.
    fn past_file<'p>(
        &self,
        path: &'p Path,
        place: &Place,
        writes: &'p [FileWrite],
    ) -> Option<PastFile<'p>> {
        let last_undoing = self.plan.undone.last_call_for(path);
        let is_undone = |write: &FileWrite| last_undoing.is_some_and(|call| write.call < call);
        let writes = &writes[writes.partition_point(is_undone)..];
        (!writes.is_empty()).then(|| PastFile {
            path,
            name: place.relative(path),
            writes,
            time: self.turn.started,
        })
    }

    fn weave_files(&mut self) {
        let deadline = deadline::within(limits::RULES_TIME);
        let mut unknowns = Vec::new();
        for (&path, history) in &self.histories {
            let woven = if Instant::now() > deadline {
                Err(Unknown::because(
                    "the review ran out of time; `stopgate check --worktree` reviews it",
                ))
            } else {
                self.file_change(path, history)
            };
            let gap = history
                .resolved
                .gap
                .as_ref()
                .filter(|_| !history.is_ignored);
            let unknown = woven.as_ref().err().cloned().or(gap.map(Gap::reason));
            unknowns.extend(unknown.map(|unknown| (history.place.clone(), path, unknown)));
            match woven {
                Ok(Some(file)) => draft_for(&mut self.drafts, &history.place).files.push(file),
                Ok(None) => log::debug!("{}: nothing that the turn wrote is in it", path.display()),
                Err(_) => {}
            }
        }
        for (place, path, unknown) in unknowns {
            self.leave_unchecked(&place, path, &unknown);
        }
    }

    fn file_change(&self, path: &Path, history: &FileHistory) -> Answer<Option<FileChange>> {
        let name = history.place.relative(path);
        let steps = self.lasting_steps(path, history);
        let Some(file) = weave::change(&name, &steps, &history.end)? else {
            return self.left_on_a_branch(&name, history).map_or(Ok(None), Err);
        };
        let ancestors = self.ancestors(path, history, &file);
        Ok(Some(FileChange {
            ancestors: sources(&ancestors, &self.former_name(path, &history.place))?,
            resolves_conflict: self.resolves_conflict(path, history)?,
            is_ignored: history.is_ignored,
            ..file
        }))
    }

    /// Explains why a file is not reviewed if the turn committed its edit and then switched to
    /// another branch.
    fn left_on_a_branch(&self, name: &str, history: &FileHistory) -> Option<Unknown> {
        let repo = history
            .place
            .repo
            .as_ref()
            .filter(|_| self.plan.commits > 0)?;
        let last = history
            .resolved
            .steps
            .iter()
            .rfind(|step| step.before != step.after)?;
        let (written, head) = (git::blob_id(last.after.bytes()?), repo.head().ok()??);
        let mut recent = repo
            .revisions(name)
            .ok()?
            .into_iter()
            .filter(|commit| Some(commit.time) >= self.turn.started.map(|time| time / 1000));
        let holder = recent.find(|commit| {
            repo.file_id(&Version::Commit(commit.id.clone()), name) == Ok(written.clone())
        })?;
        (repo.merge_base(&holder.id, &head).ok()? != Some(holder.id.clone())).then(|| {
            Unknown::because(format!(
                "the turn's edit is on another branch; `stopgate check --range {:.9}` reviews it",
                holder.id
            ))
        })
    }

    fn report_gaps_of_commands(&mut self) {
        for gap in &self.plan.gaps {
            if let Some(place) = self.places.of(&gap.path)
                && place.ignores(&gap.path) != Ok(true)
            {
                self.leave_unchecked(&place, &gap.path, &gap.reason);
            }
        }
    }

    fn report_losses(&mut self) {
        for id in &self.plan.losses {
            let Some(loss) = self
                .session
                .and_then(|session| Loss::load(session.store(), id))
            else {
                continue;
            };
            let missing = loss.missing();
            if let Some(place) = self
                .places
                .of(Path::new(&loss.root))
                .filter(|_| !missing.is_empty())
            {
                draft_for(&mut self.drafts, &place).losses.extend(missing);
            }
        }
    }

    fn leave_unchecked(&mut self, place: &Place, path: &Path, reason: &Unknown) {
        let name = place.relative(path);
        let entry = Unchecked::new(if name.is_empty() { "." } else { &name }, reason);
        let unchecked = &mut draft_for(&mut self.drafts, place).unchecked;
        if !unchecked.contains(&entry) {
            unchecked.push(entry);
        }
    }

    pub fn finish(mut self) -> TurnChange {
        self.weave_files();
        self.report_gaps_of_commands();
        self.report_losses();
        self.report_tampering();
        let mut change = TurnChange::default();
        for (path, history) in &self.histories {
            if history.resolved.gap == Some(Gap::Hidden) && !history.is_ignored {
                change
                    .hidden
                    .push(self.places.prefix(&history.place.root) + &history.place.relative(path));
            }
        }
        for (root, draft) in std::mem::take(&mut self.drafts) {
            let storage = Box::new(OnDisk {
                root: root.clone(),
                repo: draft.place.repo,
            });
            let (prefix, config) = (self.places.prefix(&root), self.config_before(&root));
            let set = ChangeSet {
                losses: draft.losses,
                tampering: draft.tampering,
                started: self.turn.started,
                passed_commands: self.turn.passed_commands(),
                conversation: Conversation {
                    prompt: self.turn.prompt.clone(),
                    last_message: self.turn.last_message.clone(),
                },
                ..ChangeSet::new(root, draft.files, draft.unchecked, storage)
            };
            change.parts.push(Part {
                prefix,
                ..Part::new(set, config)
            });
        }
        change
    }

    /// Whether the turn edited the file while it had a conflict, and then staged it.
    fn resolves_conflict(&self, path: &Path, history: &FileHistory) -> Answer<bool> {
        let place = &history.place;
        let (Some(staging), Some(repo)) = (self.plan.last_staging, &place.repo) else {
            return Ok(false);
        };
        let mut steps = history.resolved.steps.iter();
        let edited_conflict = steps.any(|step| {
            step.call <= staging && step.before != step.after && has_conflict(&step.before)
        });
        if !edited_conflict || repo.is_unmerged(&place.relative(path))? {
            return Ok(false);
        }
        match self.beginning.file(place, path, &Content::Absent) {
            Some(Content::Unreadable(unknown)) => Err(unknown),
            Some(committed @ Content::Bytes(_)) => Ok(!has_conflict(&committed)),
            _ => Ok(false),
        }
    }
}

fn draft_for<'d>(drafts: &'d mut BTreeMap<PathBuf, Draft>, place: &Place) -> &'d mut Draft {
    drafts.entry(place.root.clone()).or_insert_with(|| Draft {
        place: place.clone(),
        files: Vec::new(),
        unchecked: Vec::new(),
        losses: Vec::new(),
        tampering: Vec::new(),
    })
}

fn has_conflict(content: &Content) -> bool {
    let text = content.text().unwrap_or_default();
    text.lines()
        .any(|line| Marker::on(line) == Some(Marker::Ours))
}
