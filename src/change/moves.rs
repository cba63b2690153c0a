//! Detects content that only moved: renamed files, copied files and moved lines.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::lines::{self, Key};
use super::{ChangeSet, FileChange, Status};
use crate::base::path;
use crate::base::unknown::Answer;
use crate::lang::{Files, Source};

/// The share of lines that two files must have in common. Git uses the same for a rename.
const RENAMED: f32 = 0.5;
const COPIED: f32 = 0.7;
/// The bonus to the likeness of two files that have the same name.
const SAME_NAME: f32 = 0.1;
/// A file with fewer lines than this may resemble another by chance.
const SHORTEST_COPY: usize = 3;
/// A line that occurs in more files than this does not help to pair them.
const MOST_SHARERS: usize = 64;
/// A copy's original is looked for by this many of its longest lines, up to this length.
const DISTINCTIVE_LINES: usize = 4;
const LONGEST_DISTINCTIVE_LINE: usize = 200;

fn significant_keys(source: &Source) -> HashSet<Key> {
    let significant = source
        .text
        .lines()
        .filter(|line| lines::is_significant(line));
    significant.map(lines::key).collect()
}

pub fn is_renamed(old: &Source, new: &Source) -> bool {
    let (old, new) = (significant_keys(old), significant_keys(new));
    let shared = old.intersection(&new).count();
    shared as f32 / old.len().max(new.len()) as f32 >= RENAMED
}

/// A deleted file and a created one that may be the same, by their indexes.
struct Rename {
    deleted: usize,
    created: usize,
    likeness: f32,
}

/// The lines of the deleted files.
#[derive(Default)]
struct Deleted {
    holders: HashMap<Key, Vec<usize>>,
    sizes: HashMap<usize, usize>,
    /// The files by name and content hash. This also finds a file that consists only of common
    /// lines.
    by_text: HashMap<String, Vec<usize>>,
}

impl Deleted {
    fn of(files: &[FileChange]) -> Self {
        let mut deleted = Self::default();
        for (index, file) in files.iter().enumerate() {
            let (Status::Deleted, Some(old)) = (file.status, &file.before) else {
                continue;
            };
            let keys = significant_keys(old);
            if !keys.is_empty() {
                deleted
                    .by_text
                    .entry(identity(old))
                    .or_default()
                    .push(index);
            }
            deleted.sizes.insert(index, keys.len());
            for key in keys {
                deleted.holders.entry(key).or_default().push(index);
            }
        }
        deleted
    }

    /// The share of lines that `new` has in common with each deleted file that has any of them.
    fn likeness_to(&self, new: &Source) -> HashMap<usize, f32> {
        let keys = significant_keys(new);
        let mut shared: HashMap<usize, usize> = HashMap::new();
        let mut common = 0;
        for holders in keys.iter().filter_map(|key| self.holders.get(key)) {
            if holders.len() > MOST_SHARERS {
                common += 1;
                continue;
            }
            for &index in holders {
                *shared.entry(index).or_default() += 1;
            }
        }
        for &index in self
            .by_text
            .get(&identity(new))
            .into_iter()
            .flatten()
            .take(MOST_SHARERS)
        {
            shared.entry(index).or_default();
        }
        let share =
            |index, count| (count + common) as f32 / keys.len().max(self.sizes[&index]) as f32;
        shared
            .into_iter()
            .map(|(index, count)| (index, share(index, count)))
            .collect()
    }
}

/// A key that is equal for files with the same name and the same content.
fn identity(source: &Source) -> String {
    format!(
        "{} {}",
        path::name(&source.path),
        crate::base::hash(source.bytes())
    )
}

/// Joins each deleted file with the created one that resembles it most.
pub fn pair_renames(files: Vec<FileChange>) -> Vec<FileChange> {
    let mut renames = possible_renames(&files);
    renames.sort_by(|one, other| {
        let by_place = (one.deleted, one.created).cmp(&(other.deleted, other.created));
        other.likeness.total_cmp(&one.likeness).then(by_place)
    });
    let mut unpaired: Vec<_> = files.into_iter().map(Some).collect();
    let mut paired = Vec::new();
    for Rename {
        deleted, created, ..
    } in renames
    {
        if let (Some(old), Some(new)) = (&unpaired[deleted], &unpaired[created]) {
            paired.push(renamed(old, new));
            unpaired[deleted] = None;
            unpaired[created] = None;
        }
    }
    paired.extend(unpaired.into_iter().flatten());
    paired
}

fn possible_renames(files: &[FileChange]) -> Vec<Rename> {
    let mut renames = Vec::new();
    let all_deleted = Deleted::of(files);
    if all_deleted.holders.is_empty() {
        return renames;
    }
    for (created, file) in files.iter().enumerate() {
        let (Status::Created, Some(new)) = (file.status, &file.after) else {
            continue;
        };
        for (deleted, mut likeness) in all_deleted.likeness_to(new) {
            if likeness < RENAMED {
                continue;
            }
            if path::name(&files[deleted].path) == path::name(&new.path) {
                likeness += SAME_NAME;
            }
            renames.push(Rename {
                deleted,
                created,
                likeness,
            });
        }
    }
    renames
}

fn renamed(old: &FileChange, new: &FileChange) -> FileChange {
    let mut file = FileChange::new(&new.path, old.before.clone(), new.after.clone());
    for (fresh, was_written) in file.fresh.iter_mut().zip(&new.fresh) {
        *fresh &= was_written;
    }
    file.ancestors = new.ancestors.clone();
    file.runs = new.runs.clone();
    file.retouched = new.retouched.clone();
    if let Some(first) = file.runs.first_mut() {
        first.before = old.before.clone();
    }
    file
}

/// Which neighbours a line has to keep to count as the same one.
#[derive(Clone, Copy)]
struct Neighbours {
    above: bool,
    below: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct LineIdentity {
    family: &'static str,
    above: Option<Key>,
    own: Key,
    below: Option<Key>,
}

struct LineOfFile {
    file: usize,
    line: usize,
}

impl Neighbours {
    fn identify(self, source: &Source, line: usize) -> LineIdentity {
        LineIdentity {
            family: source.language.family,
            above: self.above.then(|| lines::key(source.line(line - 1))),
            own: lines::key(source.line(line)),
            below: self.below.then(|| lines::key(source.line(line + 1))),
        }
    }
}

/// An added line that equals a removed one of the same language was only moved. Lines that kept
/// both neighbours are matched first, then those that kept one, so a block claims its own lines.
pub fn mark_moved_lines(files: &mut [FileChange]) {
    for (above, below) in [(true, true), (true, false), (false, true), (false, false)] {
        mark_moved_with(files, Neighbours { above, below });
    }
}

fn mark_moved_with(files: &mut [FileChange], neighbours: Neighbours) {
    let mut removed: HashMap<LineIdentity, Vec<LineOfFile>> = HashMap::new();
    for (index, file) in files.iter().enumerate() {
        let Some(old) = file.old_text() else { continue };
        for (line, _) in file.gone_lines() {
            let places = removed.entry(neighbours.identify(old, line)).or_default();
            places.push(LineOfFile { file: index, line });
        }
    }
    if removed.is_empty() {
        return;
    }
    let mut moves = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let Some(new) = file.text() else { continue };
        for (line, _) in file.fresh_lines() {
            if let Some(from) = removed
                .get_mut(&neighbours.identify(new, line))
                .and_then(Vec::pop)
            {
                moves.push((from, LineOfFile { file: index, line }));
            }
        }
    }
    for (from, to) in moves {
        files[from.file].gone[from.line - 1] = false;
        files[to.file].fresh[to.line - 1] = false;
    }
}

pub fn original_of(copy: &Source, change: &ChangeSet) -> Answer<Option<Arc<Source>>> {
    let keys = significant_keys(copy);
    let own = change.files.iter().filter(|file| file.path == copy.path);
    // Prefer a known source, which is the text at the time of the copy. The project's file may have
    // changed since.
    let has_source = own
        .flat_map(|file| &file.ancestors)
        .any(|source| is_copied(&keys, source));
    if keys.len() < SHORTEST_COPY || has_source {
        return Ok(None);
    }
    let mut changed = change.files.iter().filter_map(|file| file.before.as_ref());
    if let Some(old) = changed.find(|old| old.language == copy.language && is_copied(&keys, old)) {
        return Ok(Some(Arc::clone(old)));
    }
    let distinctive = distinctive_lines(copy);
    let extensions = [path::extension(&copy.path)];
    // Asking for all the lines at once lets them share one pass over the project.
    change.before.mentioning(&distinctive, &extensions)?;
    for line in distinctive {
        let holders = change.before.mentioning(&[line], &extensions)?;
        for path in holders.iter().take(MOST_SHARERS) {
            // Skip unreadable files, which are unlikely to be the original.
            if let Ok(Some(candidate)) = change.before.read(path)
                && is_copied(&keys, &candidate)
            {
                return Ok(Some(candidate));
            }
        }
    }
    Ok(None)
}

fn distinctive_lines(source: &Source) -> Vec<String> {
    let mut lines: Vec<_> = source.text.lines().map(str::trim).collect();
    lines.retain(|line| line.len() < LONGEST_DISTINCTIVE_LINE && lines::is_significant(line));
    lines.sort_by_key(|line| Reverse(line.len()));
    lines
        .into_iter()
        .take(DISTINCTIVE_LINES)
        .map(str::to_owned)
        .collect()
}

fn is_copied(keys: &HashSet<Key>, original: &Source) -> bool {
    let theirs = significant_keys(original);
    let shared = keys.intersection(&theirs).count();
    shared >= SHORTEST_COPY && shared as f32 / keys.len().max(theirs.len()) as f32 >= COPIED
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(path: &str, before: Option<&str>, after: Option<&str>) -> FileChange {
        let source = |text: &str| Arc::new(Source::new(path, text.as_bytes()));
        FileChange::new(path, before.map(source), after.map(source))
    }

    fn fresh(file: &FileChange) -> Vec<&str> {
        file.fresh_lines().map(|(_, text)| text).collect()
    }

    #[test]
    fn a_deleted_file_is_paired_with_the_created_one_that_resembles_it_most() {
        let files = pair_renames(vec![
            change("a.py", Some("one\ntwo\nthree\nfour\n"), None),
            change("b.py", None, Some("one\ntwo\nfive\nsix\n")),
            change("c.py", None, Some("one\ntwo\nthree\nseven\n")),
        ]);
        let names: Vec<_> = files
            .iter()
            .map(|file| (file.old_path(), file.path.as_str()))
            .collect();
        assert_eq!(names, [("a.py", "c.py"), ("b.py", "b.py")]);
        assert_eq!(fresh(&files[0]), ["seven"]);
    }

    #[test]
    fn files_that_are_all_alike_are_paired_by_name() {
        let mut files = Vec::new();
        for number in 0..2 * MOST_SHARERS {
            files.push(change(&format!("old/{number}.py"), Some("pass\n"), None));
            files.push(change(&format!("new/{number}.py"), None, Some("pass\n")));
        }
        let files = pair_renames(files);
        assert_eq!(files.len(), 2 * MOST_SHARERS);
        assert!(
            files
                .iter()
                .all(|file| path::name(file.old_path()) == path::name(&file.path))
        );
    }

    #[test]
    fn a_line_moves_once_and_only_within_its_family() {
        let mut files = [
            change("a.js", Some("keep\nmoved\n"), Some("keep\n")),
            change("b.py", Some(""), Some("moved\n")),
            change("c.ts", Some(""), Some("  moved\n  moved\n")),
        ];
        mark_moved_lines(&mut files);
        assert_eq!(
            files.each_ref().map(fresh),
            [vec![], vec!["moved"], vec!["  moved"]]
        );
        assert_eq!(files[0].gone_lines().count(), 0);
    }
}
