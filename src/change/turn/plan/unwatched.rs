//! Derives a command's writes from its text, for a command without a complete snapshot.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{PlacedCall, Plan};
use crate::base::content::Content;
use crate::base::disk;
use crate::change::snapshot::target_of;
use crate::change::turn::beginning::Beginning;
use crate::change::turn::edits;
use crate::change::turn::resolve::Gap;
use crate::change::turn::writes::{Author, Evidence, FileWrite, Recorded};
use crate::project::places::Places;
use crate::shell::{Effects, Write, WriteKind};
use crate::turn::{Edit, Operation, Original, Outcome};

/// Builds a write that rests on the transcript. `sought` has the patterns and literals of its
/// command.
fn recorded(
    call: usize,
    edit: Edit,
    author: Author,
    before: Option<Content>,
    sought: &Rc<str>,
) -> FileWrite {
    let sought = Rc::clone(sought);
    FileWrite::new(
        call,
        Evidence::Transcript(Recorded {
            edit,
            author,
            before,
            sought,
        }),
    )
}

impl Plan {
    /// `seen` are the edits that the client saw the command make.
    pub(super) fn add_effects(
        &mut self,
        placed: &mut PlacedCall,
        effects: &Effects,
        seen: &[Edit],
    ) {
        let (never_ended, in_background) = (
            placed.never_ended(),
            placed.call.action.runs_in_background(),
        );
        let first_halves = placed
            .snapshot
            .take()
            .into_iter()
            .flat_map(|snapshot| snapshot.files);
        let mut befores: HashMap<_, _> =
            first_halves.map(|file| (file.path, file.before)).collect();
        let seen = seen.iter().filter(|_| !effects.brings_from_git);
        let mut seen: HashMap<_, _> = seen.map(|edit| (disk::locate(&edit.path), edit)).collect();
        let sought: Rc<str> = Vec::from_iter(effects.sought.iter().cloned())
            .join("\n")
            .into();
        let mut wholly_seen = HashSet::new();
        for write in &effects.writes {
            let path = target_of(write, placed.places);
            let (mut edit, author) = self.as_edit(write, &path, placed);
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
            let write = FileWrite {
                sources: write
                    .sources
                    .iter()
                    .map(|file| disk::locate(file))
                    .collect(),
                replaces: write.kind.replaces(),
                // For a background command, its text in the file proves that it has begun. A
                // missing file proves nothing.
                may_not_have_run: never_ended
                    && (!in_background || write.kind == WriteKind::Remove),
                ..recorded(placed.index, edit, author, before, &sought)
            };
            self.add(path, write);
        }
        for area in &effects.areas {
            let area = area.located();
            let made: Vec<_> = seen.extract_if(|path, _| area.covers(path)).collect();
            if made.is_empty() && !in_background && !never_ended {
                self.add_gap(&area.under, Gap::NoSnapshot.reason());
            }
            for (path, edit) in made {
                self.add(
                    path,
                    recorded(placed.index, edit.clone(), Author::Shell, None, &sought),
                );
            }
        }
    }

    fn as_edit(&self, write: &Write, path: &Path, placed: &PlacedCall) -> (Edit, Author) {
        let has_run =
            placed.call.outcome == Outcome::Done && !placed.call.action.runs_in_background();
        let if_it_ran = match has_run {
            true => Author::Shell,
            false => Author::Unconfirmed,
        };
        let (operation, author) = match &write.kind {
            WriteKind::Overwrite(text) => (Operation::Write(text.to_string()), if_it_ran),
            WriteKind::Append(text) => (Operation::Append(text.to_string()), if_it_ran),
            WriteKind::Remove => (Operation::Delete, if_it_ran),
            WriteKind::Edit(text) | WriteKind::Rewrite(text) => {
                (Operation::Insert(text.to_string()), Author::Shell)
            }
            WriteKind::Copy => return self.as_copy(write, path, placed.places),
        };
        (Edit::new(path.to_owned(), operation), author)
    }

    /// A copy of what the turn wrote, or of a file from outside, is the turn's writing too, as far
    /// as its text is known.
    fn as_copy(&self, write: &Write, path: &Path, places: &Places) -> (Edit, Author) {
        let mut copy = Edit::new(path.to_owned(), Operation::Insert(String::new()));
        let Some(source) = write.sources.last().map(|file| disk::locate(file)) else {
            return (copy, Author::Copy);
        };
        let Some(edit) = self.last_edit_of(&source) else {
            if places.of(&source).is_some() || self.files.contains_key(&source) {
                return (copy, Author::Copy);
            }
            if let Some(text) = disk::read(&source).text() {
                copy.operation = Operation::Write(text.into_owned());
            }
            return (copy, Author::Shell);
        };
        if let Original::Text(original) = &edit.original {
            // A moved file keeps its creation time, so state explicitly that the new path did not
            // exist.
            copy.original = Original::Absent;
            if let Some(text) = edits::apply(edit, &edits::with_lf(original)) {
                copy.operation = Operation::Write(text);
            }
        }
        if matches!(edit.operation, Operation::Write(_) | Operation::Insert(_)) {
            copy.operation = edit.operation.clone();
        }
        (copy, Author::Shell)
    }

    fn last_edit_of(&self, path: &Path) -> Option<&Edit> {
        match &self.files.get(path)?.last()?.evidence {
            Evidence::Transcript(recorded) if recorded.author != Author::Copy => {
                Some(&recorded.edit)
            }
            _ => None,
        }
    }

    /// Adds a write for each file of a folder that a command removed, moved or copied. Git says
    /// which files those were.
    pub fn expand_folders(&mut self, beginning: &Beginning, places: &Places) {
        let mut added = Vec::new();
        for (path, writes) in &self.files {
            for write in writes {
                let Evidence::Transcript(Recorded { edit, author, .. }) = &write.evidence else {
                    continue;
                };
                let folder = match (&edit.operation, write.sources.last()) {
                    (Operation::Delete, _) => path,
                    (_, Some(source)) if *author == Author::Copy => source,
                    _ => continue,
                };
                let files = places
                    .of(folder)
                    .map(|place| beginning.files_in(&place, folder));
                for inside in files.unwrap_or_default() {
                    let file: PathBuf = path.join(&inside);
                    let edit = Edit::new(file.clone(), edit.operation.clone());
                    let write = FileWrite {
                        sources: Vec::from_iter((folder != path).then(|| folder.join(&inside))),
                        replaces: write.replaces,
                        ..recorded(write.call, edit, *author, None, &Rc::default())
                    };
                    added.push((file, write));
                }
            }
        }
        for (file, write) in added {
            let writes = self.files.entry(file).or_default();
            writes.insert(
                writes.partition_point(|other| other.call <= write.call),
                write,
            );
        }
    }
}
