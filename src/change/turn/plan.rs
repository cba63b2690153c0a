//! From a turn's calls to what is known about each file that they wrote.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::edits;
use super::weave::Step;
use crate::base::content::Content;
use crate::base::disk;
use crate::base::text::decode;
use crate::change::Budget;
use crate::change::places::Places;
use crate::change::snapshot::{self, CallShots};
use crate::shell::{self, Effects, How, Write};
use crate::state::Session;
use crate::turn::{Action, Call, Edit, Operation, Original, Outcome, Turn};

/// One call's write to one file.
pub struct Touch {
    /// The call's place in the turn.
    pub call: usize,
    pub known: Known,
    /// Files whose content may have ended up in this one.
    pub sources: Vec<PathBuf>,
    /// Nothing of the file's earlier content is left.
    pub replaces: bool,
}

pub enum Known {
    Snapshot(Step),
    /// From the transcript, perhaps with the first half of a snapshot.
    Told {
        edit: Edit,
        by: Author,
        before: Option<Content>,
    },
    /// The file is not one that is reviewed.
    Nothing,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    EditTool,
    /// An edit call with no result, or a command that failed: it counts if its text is there.
    Perhaps,
    Shell,
    Copy,
}

#[derive(Default)]
pub struct Plan {
    pub files: BTreeMap<PathBuf, Vec<Touch>>,
    /// Folders in which a command wrote more files than a snapshot holds.
    pub skipped: Vec<PathBuf>,
    /// Folders in which a command with no snapshot wrote files that it does not name.
    pub unlisted: Vec<PathBuf>,
    pub last_staging: Option<usize>,
    pub commits: usize,
    /// The files that the turn spelled out, which it may then run.
    scripts: HashMap<PathBuf, String>,
}

impl Plan {
    pub fn of(turn: &Turn, session: Option<&Session>, places: &Places) -> Self {
        let (mut plan, mut budget) = (Self::default(), Budget::default());
        for (index, call) in turn.calls.iter().enumerate() {
            let cwd = call
                .cwd
                .as_ref()
                .or(turn.cwd.as_ref())
                .unwrap_or(&places.home);
            let is_misplaced = turn.hides_folders && Some(cwd) != turn.cwd.as_ref();
            let shots = session
                .filter(|_| !is_misplaced)
                .zip(call.id.as_ref())
                .and_then(|(session, id)| snapshot::of_call(session, id, &mut budget));
            let ran = shots.as_ref().is_some_and(|shots| shots.finished);
            match &call.action {
                Action::Edit(_) if call.outcome == Outcome::Refused => {}
                Action::Edit(edits) => edits
                    .iter()
                    .for_each(|edit| plan.edit(index, call, edit, cwd, shots.as_ref(), places)),
                // Any error of a command looks like a refusal, unless its end was seen.
                Action::Shell(..) if call.outcome == Outcome::Refused && !ran => {}
                Action::Shell(command, edits) => {
                    let script = |path: &Path| {
                        let path = disk::locate(path);
                        let spelled = plan.scripts.get(&path)?;
                        Some(
                            disk::read(&path)
                                .bytes()
                                .map_or(spelled.clone(), |bytes| decode(bytes).into_owned()),
                        )
                    };
                    let effects = shell::effects(command, cwd, &script);
                    plan.commits += effects.commits;
                    plan.last_staging = effects.stages.then_some(index).or(plan.last_staging);
                    match shots {
                        Some(shots) if ran => plan.snapshotted(index, shots),
                        shots => plan.command(index, call, &effects, edits, shots, places),
                    }
                    for write in effects.writes {
                        if let How::Overwrite(text) = write.how {
                            plan.scripts.insert(disk::locate(&write.path), text);
                        }
                    }
                }
            }
        }
        plan
    }

    fn add(&mut self, path: PathBuf, touch: Touch) {
        self.files.entry(path).or_default().push(touch);
    }

    fn edit(
        &mut self,
        index: usize,
        call: &Call,
        edit: &Edit,
        cwd: &Path,
        shots: Option<&CallShots>,
        places: &Places,
    ) {
        let path = places.written_through(&cwd.join(&edit.path));
        let shot = shots.and_then(|shots| shots.files.iter().find(|shot| shot.path == path));
        let (before, after) = shot.map_or((None, None), |shot| {
            (shot.before.clone(), shot.after.clone())
        });
        let by = match call.outcome {
            Outcome::Unknown => Author::Perhaps,
            _ if edit.moved_from.is_some() && edit.patch.is_empty() => Author::Copy,
            _ => Author::EditTool,
        };
        let known = match (before, after) {
            (Some(before), Some(after)) => {
                Known::Snapshot(super::resolve::checked(edit, Step { before, after }))
            }
            (before, _) => Known::Told {
                edit: edit.clone(),
                by,
                before,
            },
        };
        if let Operation::Write(text) = &edit.operation {
            self.scripts.insert(path.clone(), text.clone());
        }
        let sources = edit
            .moved_from
            .iter()
            .map(|from| disk::locate(&cwd.join(from)))
            .collect();
        self.add(
            path,
            Touch {
                call: index,
                known,
                sources,
                replaces: matches!(edit.operation, Operation::Write(_)),
            },
        );
    }

    fn snapshotted(&mut self, call: usize, shots: CallShots) {
        self.skipped.extend(shots.skipped);
        for shot in shots.files {
            let known = shot
                .before
                .zip(shot.after)
                .map_or(Known::Nothing, |(before, after)| {
                    Known::Snapshot(Step { before, after })
                });
            self.add(
                shot.path,
                Touch {
                    call,
                    known,
                    sources: shot.sources,
                    replaces: shot.replaced,
                },
            );
        }
    }

    /// A command with no whole snapshot. `seen` are the edits that the client saw it make.
    fn command(
        &mut self,
        index: usize,
        call: &Call,
        effects: &Effects,
        seen: &[Edit],
        shots: Option<CallShots>,
        places: &Places,
    ) {
        let mut befores: HashMap<_, _> = shots
            .into_iter()
            .flat_map(|it| it.files)
            .map(|shot| (shot.path, shot.before))
            .collect();
        let mut seen: HashMap<_, _> = seen
            .iter()
            .filter(|_| !effects.brings_from_git)
            .map(|it| (disk::locate(&it.path), it))
            .collect();
        let sure = if call.outcome == Outcome::Done {
            Author::Shell
        } else {
            Author::Perhaps
        };
        let mut covered = Vec::new();
        for write in &effects.writes {
            let moves_file = matches!(write.how, How::Remove | How::Copy);
            let path = if moves_file {
                disk::locate(&write.path)
            } else {
                places.written_through(&write.path)
            };
            let (operation, by) = match &write.how {
                How::Overwrite(text) => (Operation::Write(text.clone()), sure),
                How::Append(text) => (Operation::Append(text.clone()), sure),
                How::Edit(text) | How::Substitute(text) => {
                    (Operation::Insert(text.clone()), Author::Shell)
                }
                How::Output => (Operation::Insert(String::new()), Author::Shell),
                How::Copy => self.copy(write),
                How::Remove => (Operation::Delete, sure),
            };
            let mut edit = Edit::new(path.clone(), operation);
            // An edited file keeps its age when it moves, but its new name is still new.
            if write.how == How::Copy
                && self
                    .last_told(write)
                    .is_some_and(|it| matches!(it.original, Original::Text(_)))
            {
                edit.original = Original::Absent;
            }
            if let Some(made) = seen.remove(&path).filter(|_| by != Author::Copy) {
                covered.push(path.clone());
                edit = made.clone();
            } else if covered.contains(&path) {
                continue;
            }
            let before = befores.remove(&path).flatten();
            if before == Some(Content::Absent) {
                edit.original = Original::Absent;
            }
            let sources = write.sources.iter().map(|it| disk::locate(it)).collect();
            let replaces = matches!(write.how, How::Overwrite(_) | How::Output | How::Copy);
            self.add(
                path,
                Touch {
                    call: index,
                    known: Known::Told { edit, by, before },
                    sources,
                    replaces,
                },
            );
        }
        for area in &effects.unlisted {
            let area = shell::Unlisted {
                under: disk::real(&area.under),
                ..area.clone()
            };
            let made: Vec<_> = seen.extract_if(|path, _| area.covers(path)).collect();
            self.unlisted.extend(made.is_empty().then_some(area.under));
            for (path, edit) in made {
                let known = Known::Told {
                    edit: edit.clone(),
                    by: Author::Shell,
                    before: None,
                };
                self.add(
                    path,
                    Touch {
                        call: index,
                        known,
                        sources: Vec::new(),
                        replaces: false,
                    },
                );
            }
        }
    }

    /// The last edit of a copy's source, if the turn made one.
    fn last_told(&self, copy: &Write) -> Option<&Edit> {
        match &self
            .files
            .get(&disk::locate(copy.sources.first()?))?
            .last()?
            .known
        {
            Known::Told { edit, by, .. } if *by != Author::Copy => Some(edit),
            _ => None,
        }
    }

    /// A copy of what the turn wrote is the turn's writing too, as far as its text is known.
    fn copy(&self, write: &Write) -> (Operation, Author) {
        let Some(edit) = self.last_told(write) else {
            return (Operation::Insert(String::new()), Author::Copy);
        };
        let text = match (&edit.operation, &edit.original) {
            (Operation::Write(text), _) => Some(text.clone()),
            (_, Original::Text(original)) => edits::apply(edit, &edits::with_lf(original)),
            _ => None,
        };
        (
            text.map_or(Operation::Insert(String::new()), Operation::Write),
            Author::Shell,
        )
    }

    /// The files, other than `path`, that its content came from, through any chain of copies.
    pub fn origins(&self, path: &Path) -> Vec<&Path> {
        let mut origins = Vec::new();
        let mut open: Vec<(&Path, usize)> = Vec::new();
        let mut seen = std::collections::HashSet::new();
        let touches = |path: &Path| self.files.get(path).map_or(&[][..], Vec::as_slice);
        for touch in touches(path) {
            open.extend(touch.sources.iter().map(|it| (it.as_path(), touch.call)));
        }
        while let Some((source, call)) = open.pop() {
            if source == path || !seen.insert(source) {
                continue;
            }
            let earlier: Vec<_> = touches(source)
                .iter()
                .filter(|touch| touch.call <= call)
                .collect();
            if !earlier.first().is_some_and(|first| first.replaces) {
                origins.push(source);
            }
            open.extend(
                earlier
                    .iter()
                    .flat_map(|touch| touch.sources.iter().map(|it| (it.as_path(), touch.call))),
            );
        }
        origins
    }
}
