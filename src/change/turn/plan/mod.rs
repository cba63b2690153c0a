//! Lists, for each file that a turn wrote, the calls that wrote it and the evidence for each write.

mod unwatched;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::resolve;
use super::step::Step;
use super::undone::Undone;
use super::writes::{Author, Evidence, FileWrite, Recorded};
use crate::base::content::Content;
use crate::base::disk;
use crate::base::show::excerpt;
use crate::base::unknown::Unknown;
use crate::change::Budget;
use crate::change::snapshot::{self, CallSnapshot, FileSnapshot, Unseen};
use crate::project::places::Places;
use crate::shell::{self, Decision, Earlier, WriteKind};
use crate::state::Session;
use crate::turn::{Action, Call, Command, Edit, Operation, Outcome, Turn};

#[derive(Default)]
pub struct Plan {
    pub files: BTreeMap<PathBuf, Vec<FileWrite>>,
    /// Where commands may have written more than `files` shows.
    pub gaps: Vec<Unseen>,
    /// The ids of the saved copies of work that the turn destroyed.
    pub losses: Vec<String>,
    pub undone: Undone,
    /// The index of the last call that stages or commits.
    pub last_staging: Option<usize>,
    pub commits: usize,
    pub decisions: BTreeSet<Decision>,
    /// The files whose whole text the turn wrote, which it may then run as scripts. `from_git`
    /// lists the files that it filled from git.
    scripts: HashMap<PathBuf, String>,
    from_git: HashSet<PathBuf>,
    /// For each file, the id of the last call with a snapshot of it.
    last_writers: HashMap<PathBuf, String>,
    budget: Budget,
}

/// A call, with what is known about where and how it ran.
pub struct PlacedCall<'a> {
    pub index: usize,
    pub call: &'a Call,
    pub cwd: &'a Path,
    pub snapshot: Option<CallSnapshot>,
    pub places: &'a Places,
}

impl PlacedCall<'_> {
    pub fn never_ended(&self) -> bool {
        let is_open = self
            .snapshot
            .as_ref()
            .is_some_and(|snapshot| !snapshot.finished);
        is_open && self.call.outcome == Outcome::Unknown
    }
}

impl Earlier for Plan {
    fn script(&self, file: &Path) -> Option<String> {
        let file = disk::locate(file);
        let spelled = self.scripts.get(&file)?;
        Some(disk::read(&file).text().map_or(spelled.clone(), Into::into))
    }

    fn is_from_git(&self, file: &Path) -> bool {
        let file = disk::locate(file);
        // Without a snapshot, a patch file from before the turn may have come from git.
        let is_patch = file
            .extension()
            .is_some_and(|extension| extension == "patch" || extension == "diff");
        is_patch && !self.scripts.contains_key(&file)
            || self.from_git.iter().any(|place| file.starts_with(place))
    }
}

impl Plan {
    pub fn of(turn: &Turn, session: Option<&Session>, places: &Places) -> Self {
        let mut plan = Self::default();
        if turn.has_damaged_call {
            let reason = "the transcript has a damaged row that may hold an edit; \
                `stopgate check --worktree` reviews the files as they stand";
            plan.add_gap(&places.home, Unknown::because(reason));
        }
        for (index, call) in turn.calls.iter().enumerate() {
            let cwd = call.cwd.as_ref().or(turn.cwd.as_ref());
            let cwd = cwd.unwrap_or(&places.home);
            let snapshot = plan.usable_snapshot(turn, call, cwd, session);
            let placed = PlacedCall {
                index,
                call,
                cwd,
                snapshot,
                places,
            };
            match &call.action {
                Action::Edit(_) if call.outcome == Outcome::Refused => {
                    log::debug!("call {}: refused", index + 1)
                }
                Action::Edit(edits) => {
                    for edit in edits {
                        plan.add_edit(&placed, edit);
                    }
                }
                Action::Shell { command, edits } => plan.add_command(placed, command, edits),
            }
        }
        plan
    }

    /// Loads the call's snapshot. Drops a command's snapshot if the hook assumed the wrong working
    /// directory.
    fn usable_snapshot(
        &mut self,
        turn: &Turn,
        call: &Call,
        cwd: &Path,
        session: Option<&Session>,
    ) -> Option<CallSnapshot> {
        let snapshot = snapshot::of_call(session?, call.id.as_ref()?, &mut self.budget)?;
        if !turn.has_exact_folders || matches!(call.action, Action::Edit(_)) {
            return Some(snapshot);
        }
        let assumed = snapshot.cwd.as_ref().or(turn.cwd.as_ref())?;
        (disk::real(assumed) == disk::real(cwd)).then_some(snapshot)
    }

    pub fn add_gap(&mut self, path: &Path, reason: Unknown) {
        let path = path.to_owned();
        self.gaps.push(Unseen { path, reason });
    }

    /// Adds a write. A step that continues the previous one is merged with it, so that many edits
    /// cost no more than one.
    pub fn add(&mut self, path: PathBuf, mut write: FileWrite) {
        let source = match write.evidence {
            Evidence::Transcript(_) => "the transcript",
            _ => "its snapshot",
        };
        let (number, name) = (write.call + 1, path.display());
        log::debug!("call {number}: writes {name}, by {source}");
        let writes = self.files.entry(path).or_default();
        if let Some(last) = writes.last_mut().and_then(FileWrite::plain_step)
            && let Some(step) = write.plain_step()
            && last.after == step.before
        {
            self.budget.release(2 * step.before.size());
            std::mem::swap(&mut last.after, &mut step.after);
        } else {
            writes.push(write);
        }
    }

    /// Notes `call` as the last writer of a file. If the previous writer had not ended when `call`
    /// began, returns the text that it left. A client may announce all the calls of a reply before
    /// it runs any, which makes the first half of a snapshot stale.
    fn take_over_file(&mut self, call: &Call, path: &Path) -> Option<Content> {
        let last_writer = self
            .last_writers
            .insert(path.to_owned(), call.id.clone()?)?;
        match &self.files.get(path)?.last()?.evidence {
            Evidence::Snapshot(step) | Evidence::Doubted(step, _)
                if call.overlaps.contains(&last_writer) =>
            {
                Some(step.after.clone())
            }
            _ => None,
        }
    }

    fn add_edit(&mut self, placed: &PlacedCall, edit: &Edit) {
        let path = placed.places.written_through(&placed.cwd.join(&edit.path));
        let mut files = placed.snapshot.iter().flat_map(|snapshot| &snapshot.files);
        let file = files.find(|file| file.path == path);
        let author = match placed.call.outcome {
            Outcome::Unknown => Author::Unconfirmed,
            _ if edit.only_moves() => Author::Copy,
            _ => Author::EditTool,
        };
        let call = placed.index;
        let evidence = match file.map(|file| (file.before.clone(), file.after.clone())) {
            Some((Some(before), Some(after))) => {
                let before = self.take_over_file(placed.call, &path).unwrap_or(before);
                Evidence::Snapshot(resolve::as_far_as_edited(
                    edit,
                    Step::new(call, before, after),
                ))
            }
            halves => Evidence::Transcript(Recorded {
                edit: edit.clone(),
                author,
                before: halves.and_then(|(before, _)| before),
                sought: Rc::default(),
            }),
        };
        if let Operation::Write(text) = &edit.operation {
            self.scripts.insert(path.clone(), text.clone());
        }
        let origin = edit.moved_from.as_ref();
        let write = FileWrite {
            sources: Vec::from_iter(origin.map(|from| disk::locate(&placed.cwd.join(from)))),
            replaces: matches!(edit.operation, Operation::Write(_)),
            may_not_have_run: placed.never_ended(),
            ..FileWrite::new(call, evidence)
        };
        self.add(file.map_or(path, FileSnapshot::place_now), write);
    }

    /// `seen` are the edits that the client saw the command make.
    fn add_command(&mut self, mut placed: PlacedCall, command: &Command, seen: &[Edit]) {
        let has_ended = placed
            .snapshot
            .as_ref()
            .is_some_and(|snapshot| snapshot.finished);
        // In a transcript, a failed command looks the same as a refused one. Only a finished
        // snapshot shows that it ran.
        if placed.call.outcome == Outcome::Refused && !has_ended {
            log::debug!("call {}: refused", placed.index + 1);
            return;
        }
        let effects = shell::effects(command, placed.cwd, self);
        // Only the first word is shown, since any argument may be a password.
        let program = command.text.split([' ', '\n', '=']).next();
        let (number, program) = (placed.index + 1, program.unwrap_or_default());
        log::debug!(
            "call {number}: `{}` {}",
            excerpt(program),
            effects.summary()
        );
        self.undone.add(placed.index, &effects, self.commits > 0);
        self.commits += effects.commits;
        self.decisions.extend(&effects.decisions);
        if effects.stages {
            self.last_staging = Some(placed.index);
        }
        if effects.is_truncated {
            let reason = "a command here is too long or too complex to analyse in full; \
                `stopgate check --worktree` reviews what it wrote";
            self.add_gap(&disk::real(placed.cwd), Unknown::because(reason));
        }
        if let Some(snapshot) = &mut placed.snapshot {
            self.losses.append(&mut snapshot.losses);
        }
        let is_whole = has_ended && !effects.outlives_call && !command.in_background;
        match placed.snapshot.take_if(|_| is_whole) {
            Some(snapshot) => self.add_snapshot(&placed, snapshot),
            None => self.add_effects(&mut placed, &effects, seen),
        }
        self.from_git
            .extend(effects.from_git.iter().map(|file| disk::locate(file)));
        for write in effects.writes {
            if let WriteKind::Overwrite(text) = write.kind {
                self.scripts
                    .insert(disk::locate(&write.path), text.to_string());
            }
        }
    }

    fn add_snapshot(&mut self, placed: &PlacedCall, snapshot: CallSnapshot) {
        let call = placed.index;
        self.gaps.extend(snapshot.unseen);
        for file in snapshot.files {
            let path = file.place_now();
            let step = file.before.zip(file.after);
            let left = self.take_over_file(placed.call, &path);
            let step = step.map(|(before, after)| match &left {
                Some(left) => Step::new(call, before, after).on_top_of(left),
                None => Step::new(call, before, after),
            });
            let evidence = match (step, file.doubt) {
                (Some(step), None) => Evidence::Snapshot(step),
                (Some(step), Some([before, after])) => {
                    Evidence::Doubted(step, Step::new(call, left.unwrap_or(before), after))
                }
                (None, _) => Evidence::None,
            };
            let write = FileWrite {
                sources: file.sources,
                replaces: file.replaced,
                found: file.found,
                ..FileWrite::new(call, evidence)
            };
            self.add(path, write);
        }
    }
}
