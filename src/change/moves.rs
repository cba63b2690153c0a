//! What only changed its place: renamed files, copied files and moved lines.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::lines::{self, Key};
use super::{ChangeSet, FileChange, Status};
use crate::base::path;
use crate::lang::{Language, Source};

/// The share of lines that two files must have in common. Git uses the same for a rename.
const RENAMED: f32 = 0.5;
const COPIED: f32 = 0.7;
/// A shorter file resembles another one by chance.
const SHORTEST_COPY: usize = 3;
/// A line that more files share says nothing about which is which.
const MOST_CANDIDATES: usize = 64;

fn significant_keys(source: &Source) -> HashSet<Key> {
    source
        .text
        .lines()
        .filter(|line| lines::is_significant(line))
        .map(lines::key)
        .collect()
}

/// Joins each deleted file with the created one that resembles it most.
pub fn pair_renames(files: Vec<FileChange>) -> Vec<FileChange> {
    let sides = |status, side: fn(&FileChange) -> &Option<Arc<Source>>| {
        let chosen = files
            .iter()
            .enumerate()
            .filter(move |(_, file)| file.status == status);
        chosen.filter_map(move |(index, file)| Some((index, side(file).as_deref()?)))
    };
    let mut holders: HashMap<Key, Vec<usize>> = HashMap::new();
    let mut sizes = HashMap::new();
    for (index, old) in sides(Status::Deleted, |file| &file.before) {
        let keys = significant_keys(old);
        sizes.insert(index, keys.len());
        keys.into_iter()
            .for_each(|key| holders.entry(key).or_default().push(index));
    }
    if holders.is_empty() {
        return files;
    }
    let mut pairs = Vec::new();
    for (created, new) in sides(Status::Created, |file| &file.after) {
        let keys = significant_keys(new);
        let mut shared: HashMap<usize, usize> = HashMap::new();
        let mut common = 0;
        for candidates in keys.iter().filter_map(|key| holders.get(key)) {
            if candidates.len() > MOST_CANDIDATES {
                common += 1;
            } else {
                candidates
                    .iter()
                    .for_each(|&deleted| *shared.entry(deleted).or_default() += 1);
            }
        }
        for (deleted, count) in shared {
            let likeness = (count + common) as f32 / keys.len().max(sizes[&deleted]) as f32;
            let same_name = path::name(&files[deleted].path) == path::name(&new.path);
            if likeness >= RENAMED {
                pairs.push((
                    likeness + if same_name { 0.1 } else { 0.0 },
                    deleted,
                    created,
                ));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    let mut unpaired: Vec<_> = files.into_iter().map(Some).collect();
    let mut paired = Vec::new();
    for (_, deleted, created) in pairs {
        if let (Some(old), Some(new)) = (&unpaired[deleted], &unpaired[created]) {
            paired.push(renamed(old, new));
            (unpaired[deleted], unpaired[created]) = (None, None);
        }
    }
    paired.extend(unpaired.into_iter().flatten());
    paired
}

fn renamed(old: &FileChange, new: &FileChange) -> FileChange {
    let mut file = FileChange::new(&new.path, old.before.clone(), new.after.clone());
    file.fresh
        .iter_mut()
        .zip(&new.fresh)
        .for_each(|(fresh, own)| *fresh &= own);
    (file.runs, file.ancestors) = (new.runs.clone(), new.ancestors.clone());
    if let Some(first) = file.runs.first_mut() {
        first.before = old.before.clone();
    }
    file
}

/// An added line that equals a removed one of the same language was only moved. Lines that kept
/// both neighbours are matched first, then those that kept one, so a block claims its own lines.
pub fn mark_moved_lines(files: &mut [FileChange]) {
    if !files.iter().any(|file| file.gone.contains(&true)) {
        return;
    }
    for (above, below) in [(true, true), (true, false), (false, true), (false, false)] {
        let identity = |source: &Source, line: usize| -> (Language, [Key; 3]) {
            let key = |wanted: bool, line| {
                if wanted {
                    lines::key(source.line(line))
                } else {
                    0
                }
            };
            (
                source.language.family(),
                [key(above, line - 1), key(true, line), key(below, line + 1)],
            )
        };
        let mut removed: HashMap<_, Vec<(usize, usize)>> = HashMap::new();
        for (index, file) in files.iter().enumerate() {
            let Some(old) = file.old_text() else { continue };
            for (line, _) in file.gone_lines() {
                removed
                    .entry(identity(old, line))
                    .or_default()
                    .push((index, line));
            }
        }
        let mut moves = Vec::new();
        for (index, file) in files.iter().enumerate() {
            let Some(new) = file.text() else { continue };
            for (line, _) in file.fresh_lines() {
                let from = removed.get_mut(&identity(new, line)).and_then(Vec::pop);
                moves.extend(from.map(|from| (from, (index, line))));
            }
        }
        for ((from, old_line), (to, new_line)) in moves {
            files[from].gone[old_line - 1] = false;
            files[to].fresh[new_line - 1] = false;
        }
    }
}

pub fn original_of(copy: &Source, change: &ChangeSet) -> Option<Arc<Source>> {
    let keys = significant_keys(copy);
    if keys.len() < SHORTEST_COPY {
        return None;
    }
    let mut longest: Vec<&str> = copy
        .text
        .lines()
        .map(str::trim)
        .filter(|line| line.len() < 200)
        .collect();
    longest.sort_by_key(|line| std::cmp::Reverse(line.len()));
    let extension = [path::extension(&copy.path)];
    let unchanged = longest.iter().take(2).flat_map(|line| {
        let paths = change.project.mentioning(line, &extension).into_iter();
        let others = paths.filter(|path| change.files.iter().all(|file| file.path != *path));
        others
            .take(MOST_CANDIDATES)
            .filter_map(|path| change.project.read(&path).map(Arc::new))
    });
    let changed = change.files.iter().filter_map(|file| file.before.clone());
    changed
        .filter(|old| old.language == copy.language)
        .chain(unchanged)
        .find(|candidate| {
            let theirs = significant_keys(candidate);
            let shared = keys.intersection(&theirs).count();
            shared >= SHORTEST_COPY && shared as f32 / keys.len().max(theirs.len()) as f32 >= COPIED
        })
}
