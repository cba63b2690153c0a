//! From a turn's calls to what is known about each file that they wrote.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::edits;
use super::resolve::{self, Gap};
use super::weave::Step;
use crate::base::content::Content;
use crate::base::disk;
use crate::base::show::excerpt;
use crate::base::unknown::Unknown;
use crate::change::Budget;
use crate::change::snapshot::{self, CallSnapshot, Unseen, target_of};
use crate::project::places::Places;
use crate::shell::{self, Effects, Write, WriteKind};
use crate::state::Session;
use crate::turn::{Action, Call, Edit, Operation, Original, Outcome, Turn};

/// One call's write to one file.
pub struct FileWrite {
    /// The call's place in the turn.
    pub call: usize,
    pub evidence: Evidence,
    /// Files whose content may have ended up in this one.
    pub sources: Vec<PathBuf>,
    /// Nothing of the file's earlier content is left.
    pub replaces: bool,
}

pub enum Evidence {
    Snapshot(Step),
    Transcript(Recorded),
    /// The file is not one that is reviewed.
    None,
}

/// A write as the transcript has it.
pub struct Recorded {
    pub edit: Edit,
    pub author: Author,
    /// The first half of a snapshot, if there is one.
    pub before: Option<Content>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    EditTool,
    /// An edit call with no result, or a command that failed: it counts if its text is there.
    Unconfirmed,
    Shell,
    Copy,
}

#[derive(Default)]
pub struct Plan {
    pub files: BTreeMap<PathBuf, Vec<FileWrite>>,
    /// Where commands may have written more than `files` shows.
    pub gaps: Vec<Unseen>,
    /// The place in the turn of the last call that stages or commits.
    pub last_staging: Option<usize>,
    pub commits: usize,
    /// The files that the turn spelled out, which it may then run.
    scripts: HashMap<PathBuf, String>,
}

/// A call, with what is known about where and how it ran.
struct Placed<'a> {
    index: usize,
    call: &'a Call,
    cwd: &'a Path,
    snapshot: Option<CallSnapshot>,
    places: &'a Places,
}

impl Plan {
    pub fn of(turn: &Turn, session: Option<&Session>, places: &Places) -> Self {
        let mut plan = Self::default();
        if turn.has_damaged_call {
            let reason = "the transcript has a damaged row that may hold an edit; `stopgate check --worktree` reviews the files as they stand";
            plan.gaps.push(Unseen {
                path: places.home.clone(),
                reason: Unknown::because(reason),
            });
        }
        let mut budget = Budget::default();
        for (index, call) in turn.calls.iter().enumerate() {
            let cwd = call
                .cwd
                .as_ref()
                .or(turn.cwd.as_ref())
                .unwrap_or(&places.home);
            let is_misplaced = turn.hides_folders && Some(cwd) != turn.cwd.as_ref();
            let snapshot = match (session, &call.id) {
                (Some(session), Some(id)) if !is_misplaced => {
                    snapshot::of_call(session, id, &mut budget)
                }
                _ => None,
            };
            let placed = Placed {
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

    fn add(&mut self, path: PathBuf, write: FileWrite) {
        let source = match write.evidence {
            Evidence::Transcript(_) => "the transcript",
            _ => "its snapshot",
        };
        log::debug!(
            "call {}: writes {}, by {source}",
            write.call + 1,
            path.display()
        );
        self.files.entry(path).or_default().push(write);
    }

    fn add_edit(&mut self, placed: &Placed, edit: &Edit) {
        let path = placed.places.written_through(&placed.cwd.join(&edit.path));
        let mut files = placed.snapshot.iter().flat_map(|snapshot| &snapshot.files);
        let file = files.find(|file| file.path == path);
        let author = match placed.call.outcome {
            Outcome::Unknown => Author::Unconfirmed,
            _ if edit.moved_from.is_some() && edit.patch.is_empty() => Author::Copy,
            _ => Author::EditTool,
        };
        let call = placed.index;
        let evidence = match (
            file.and_then(|file| file.before.clone()),
            file.and_then(|file| file.after.clone()),
        ) {
            (Some(before), Some(after)) => Evidence::Snapshot(resolve::as_far_as_edited(
                edit,
                Step {
                    call,
                    before,
                    after,
                },
            )),
            (before, _) => Evidence::Transcript(Recorded {
                edit: edit.clone(),
                author,
                before,
            }),
        };
        if let Operation::Write(text) = &edit.operation {
            self.scripts.insert(path.clone(), text.clone());
        }
        let sources = edit
            .moved_from
            .iter()
            .map(|from| disk::locate(&placed.cwd.join(from)))
            .collect();
        let replaces = matches!(edit.operation, Operation::Write(_));
        self.add(
            path,
            FileWrite {
                call,
                evidence,
                sources,
                replaces,
            },
        );
    }

    /// `seen` are the edits that the client saw the command make.
    fn add_command(&mut self, mut placed: Placed, command: &str, seen: &[Edit]) {
        let whole_snapshot = placed.snapshot.take_if(|snapshot| snapshot.finished);
        // Any error of a command looks like a refusal, unless its end was seen.
        if placed.call.outcome == Outcome::Refused && whole_snapshot.is_none() {
            log::debug!("call {}: refused", placed.index + 1);
            return;
        }
        let effects = shell::effects(command, placed.cwd, &|path| self.script(path));
        // Only the first word is shown, since any argument may be a password.
        let program = command.split([' ', '\n', '=']).next().unwrap_or_default();
        log::debug!(
            "call {}: `{}` {}",
            placed.index + 1,
            excerpt(program),
            effects.summary()
        );
        self.commits += effects.commits;
        if effects.stages {
            self.last_staging = Some(placed.index);
        }
        if effects.is_cut {
            let reason = "a command here is too long or too intricate to read to its end; \
                `stopgate check --worktree` reviews what it wrote";
            self.gaps.push(Unseen {
                path: disk::real(placed.cwd),
                reason: Unknown::because(reason),
            });
        }
        match whole_snapshot {
            Some(snapshot) => self.add_snapshot(placed.index, snapshot),
            None => self.add_effects(placed, &effects, seen),
        }
        for write in effects.writes {
            if let WriteKind::Overwrite(text) = write.kind {
                self.scripts.insert(disk::locate(&write.path), text);
            }
        }
    }

    /// The text of a file that the turn spelled out.
    fn script(&self, path: &Path) -> Option<String> {
        let path = disk::locate(path);
        let spelled = self.scripts.get(&path)?;
        Some(
            disk::read(&path)
                .text()
                .map_or(spelled.clone(), |text| text.into_owned()),
        )
    }

    fn add_snapshot(&mut self, call: usize, snapshot: CallSnapshot) {
        self.gaps.extend(snapshot.unseen);
        for file in snapshot.files {
            let evidence = match (file.before, file.after) {
                (Some(before), Some(after)) => Evidence::Snapshot(Step {
                    call,
                    before,
                    after,
                }),
                _ => Evidence::None,
            };
            self.add(
                file.path,
                FileWrite {
                    call,
                    evidence,
                    sources: file.sources,
                    replaces: file.replaced,
                },
            );
        }
    }

    /// A command with no whole snapshot.
    fn add_effects(&mut self, placed: Placed, effects: &Effects, seen: &[Edit]) {
        let call = placed.index;
        let first_halves = placed
            .snapshot
            .into_iter()
            .flat_map(|snapshot| snapshot.files);
        let mut befores: HashMap<_, _> =
            first_halves.map(|file| (file.path, file.before)).collect();
        let seen = if effects.brings_from_git { &[] } else { seen };
        let mut seen: HashMap<_, _> = seen
            .iter()
            .map(|edit| (disk::locate(&edit.path), edit))
            .collect();
        let mut wholly_seen = HashSet::new();
        for write in &effects.writes {
            let path = target_of(write, placed.places);
            let (mut edit, author) = self.as_edit(write, &path, placed.call.outcome);
            if let Some(made) = seen.remove(&path)
                && author != Author::Copy
            {
                wholly_seen.insert(path.clone());
                edit = made.clone();
            } else if wholly_seen.contains(&path) {
                continue;
            }
            let before = befores.remove(&path).flatten();
            if before == Some(Content::Absent) {
                edit.original = Original::Absent;
            }
            let evidence = Evidence::Transcript(Recorded {
                edit,
                author,
                before,
            });
            let sources = write
                .sources
                .iter()
                .map(|source| disk::locate(source))
                .collect();
            self.add(
                path,
                FileWrite {
                    call,
                    evidence,
                    sources,
                    replaces: write.kind.replaces(),
                },
            );
        }
        for area in &effects.unlisted {
            let area = area.located();
            let made: Vec<_> = seen.extract_if(|path, _| area.covers(path)).collect();
            if made.is_empty() {
                self.gaps.push(Unseen {
                    path: area.under,
                    reason: Gap::NoSnapshot.reason(),
                });
            }
            for (path, edit) in made {
                let evidence = Evidence::Transcript(Recorded {
                    edit: edit.clone(),
                    author: Author::Shell,
                    before: None,
                });
                self.add(
                    path,
                    FileWrite {
                        call,
                        evidence,
                        sources: Vec::new(),
                        replaces: false,
                    },
                );
            }
        }
    }

    fn as_edit(&self, write: &Write, path: &Path, outcome: Outcome) -> (Edit, Author) {
        let if_it_ran = if outcome == Outcome::Done {
            Author::Shell
        } else {
            Author::Unconfirmed
        };
        let (operation, author) = match &write.kind {
            WriteKind::Overwrite(text) => (Operation::Write(text.clone()), if_it_ran),
            WriteKind::Append(text) => (Operation::Append(text.clone()), if_it_ran),
            WriteKind::Remove => (Operation::Delete, if_it_ran),
            WriteKind::Edit(text) | WriteKind::Substitute(text) => {
                (Operation::Insert(text.clone()), Author::Shell)
            }
            WriteKind::Output => (Operation::Insert(String::new()), Author::Shell),
            WriteKind::Copy => return self.as_copy(write, path),
        };
        (Edit::new(path.to_owned(), operation), author)
    }

    /// A copy of what the turn wrote is the turn's writing too, as far as its text is known.
    fn as_copy(&self, write: &Write, path: &Path) -> (Edit, Author) {
        let mut copy = Edit::new(path.to_owned(), Operation::Insert(String::new()));
        let Some(edit) = write
            .sources
            .first()
            .and_then(|source| self.last_edit_of(source))
        else {
            return (copy, Author::Copy);
        };
        if let Original::Text(original) = &edit.original {
            // An edited file keeps its age when it moves, but its new name is still new.
            copy.original = Original::Absent;
            if let Some(text) = edits::apply(edit, &edits::with_lf(original)) {
                copy.operation = Operation::Write(text);
            }
        }
        if let Operation::Write(text) = &edit.operation {
            copy.operation = Operation::Write(text.clone());
        }
        (copy, Author::Shell)
    }

    fn last_edit_of(&self, path: &Path) -> Option<&Edit> {
        match &self.files.get(&disk::locate(path))?.last()?.evidence {
            Evidence::Transcript(recorded) if recorded.author != Author::Copy => {
                Some(&recorded.edit)
            }
            _ => None,
        }
    }

    /// The files, other than `path`, that its content came from, through any chain of copies.
    pub fn origins<'p>(&'p self, path: &'p Path) -> Vec<&'p Path> {
        let mut origins = Vec::new();
        let mut seen = HashSet::new();
        // Each file, with the call that read it.
        let mut pending = vec![(path, usize::MAX)];
        while let Some((file, read_by)) = pending.pop() {
            if !seen.insert(file) {
                continue;
            }
            let writes = self.files.get(file).into_iter().flatten();
            let earlier: Vec<_> = writes.filter(|write| write.call <= read_by).collect();
            if file != path && !earlier.first().is_some_and(|first| first.replaces) {
                origins.push(file);
            }
            for write in earlier {
                pending.extend(
                    write
                        .sources
                        .iter()
                        .map(|source| (source.as_path(), write.call)),
                );
            }
        }
        origins
    }
}
