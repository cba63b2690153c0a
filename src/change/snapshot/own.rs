//! Telling a command's own writing from what git, or another program, changed while it ran.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::base::ascii::re;
use crate::base::content::Content;
use crate::base::text::{decode, name_parts};
use crate::change::lines::{self, Hunk};
use crate::change::places::Place;
use crate::git::Version;
use crate::rules::conflict_marker::marker;

fn digest(word: &str) -> u32 {
    let hash = blake3::hash(word.as_bytes());
    u32::from_le_bytes(hash.as_bytes().as_chunks().0[0])
}

/// The parts of words in `text`, and its conflict markers.
fn parts(text: &str) -> impl Iterator<Item = String> {
    let markers = ["<<<<<<<", "=======", ">>>>>>>", "|||||||"]
        .into_iter()
        .filter(|it| text.contains(it));
    name_parts(text).chain(markers.map(str::to_owned))
}

/// What `texts` can spell, as sorted hashes.
pub fn vocabulary<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<u32> {
    let unescaped = |text: &str| {
        ["\\n", "\\t", "\\1", "\\2"]
            .iter()
            .fold(text.to_owned(), |text, it| text.replace(it, " "))
    };
    // sed's commands `a`, `i` and `c` need no space before their text.
    let appended = |text: &str| {
        re!(r"(?m)(?:^|[\d$/;{])[aic](\w+)")
            .all(text)
            .flat_map(|(_, word)| parts(word))
            .collect::<Vec<_>>()
    };
    let all = texts.flat_map(|text| {
        parts(text)
            .chain(parts(&unescaped(text)).collect::<Vec<_>>())
            .chain(appended(text))
    });
    let mut words: Vec<_> = all.map(|word| digest(&word)).collect();
    words.sort_unstable();
    words.dedup();
    words
}

fn spells(words: &[u32], part: &str) -> bool {
    words.binary_search(&digest(part)).is_ok()
}

fn text(content: &Content) -> String {
    content
        .bytes()
        .map_or(String::new(), |bytes| decode(bytes).into_owned())
}

/// Two texts as lines, and their differences.
struct Comparison<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    hunks: Vec<Hunk>,
}

impl<'a> Comparison<'a> {
    fn new(old: &'a str, new: &'a str) -> Self {
        let hunks = lines::hunks(&lines::keys(old), &lines::keys(new));
        Self {
            old: old.split_inclusive('\n').collect(),
            new: new.split_inclusive('\n').collect(),
            hunks,
        }
    }

    /// The parts of words that a hunk has only on its new side.
    fn gain(&self, hunk: &Hunk) -> Vec<String> {
        let had: HashSet<_> = self.old[hunk.old.clone()]
            .iter()
            .flat_map(|line| parts(line))
            .collect();
        self.new[hunk.new.clone()]
            .iter()
            .flat_map(|line| parts(line))
            .filter(|part| !had.contains(part))
            .collect()
    }

    /// The new text with `hunks` undone.
    fn without(&self, hunks: &[&Hunk]) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for hunk in hunks {
            self.new[copied..hunk.new.start]
                .iter()
                .chain(&self.old[hunk.old.clone()])
                .for_each(|line| lines::push(&mut text, line));
            copied = hunk.new.end;
        }
        self.new[copied..]
            .iter()
            .for_each(|line| lines::push(&mut text, line));
        text
    }
}

/// `after` without the hunks that gained a word which is not in the command.
pub fn explained_part(before: &Content, after: &Content, words: &[u32]) -> Content {
    let (old, new) = (text(before), text(after));
    let change = Comparison::new(&old, &new);
    let moved: HashSet<_> = change
        .hunks
        .iter()
        .flat_map(|hunk| &change.old[hunk.old.clone()])
        .flat_map(|line| parts(line))
        .collect();
    // A substitution inside a word makes one that neither the file nor the command had.
    let is_retouched = |hunk: &Hunk| {
        let mut pairs = change.old[hunk.old.clone()]
            .iter()
            .zip(&change.new[hunk.new.clone()]);
        hunk.old.len() == hunk.new.len()
            && pairs.all(|(old, new)| strsim::sorensen_dice(old, new) > 0.5)
    };
    let is_explained = |hunk: &Hunk| {
        change
            .gain(hunk)
            .iter()
            .all(|part| moved.contains(part) || spells(words, part))
    };
    let others: Vec<_> = change
        .hunks
        .iter()
        .filter(|hunk| !is_explained(hunk) && !is_retouched(hunk))
        .collect();
    if others.is_empty() {
        after.clone()
    } else {
        Content::Bytes(change.without(&others).into_bytes())
    }
}

/// `after` without the hunks that `inserts` accounts for, and whether those are all of them. This
/// is for a write that has no snapshot, where `base` may lack changes that are older than the turn.
pub fn explained(base: &str, after: &str, inserts: &str) -> (String, bool) {
    let (words, change) = (
        vocabulary([inserts].into_iter()),
        Comparison::new(base, after),
    );
    let gains: Vec<_> = change.hunks.iter().map(|hunk| change.gain(hunk)).collect();
    let own = change.hunks.iter().zip(&gains).filter(|(hunk, gain)| {
        // Of two like insertions, one may be the user's.
        let has_twin =
            hunk.old.is_empty() && gains.iter().filter(|other| other == gain).count() > 1;
        !gain.is_empty() && !has_twin && gain.iter().all(|part| spells(&words, part))
    });
    let own: Vec<_> = own.map(|(hunk, _)| hunk).collect();
    (change.without(&own), own.len() == change.hunks.len())
}

/// The commits that git may have brought content from during a call, for each repository.
#[derive(Default)]
pub struct Brought(HashMap<PathBuf, Vec<String>>);

impl Brought {
    pub fn versions(
        &mut self,
        place: &Place,
        file: &Path,
        named: &[String],
        since: i64,
    ) -> Vec<Content> {
        let Some(repo) = &place.repo else {
            return Vec::new();
        };
        let commits = self.0.entry(place.root.clone()).or_insert_with(|| {
            let named = named.iter().filter(|id| repo.commit(id).is_some()).cloned();
            named
                .chain(repo.visited_since(since))
                .chain(repo.next_parents().into_iter().skip(1))
                .collect()
        });
        commits
            .iter()
            .map(|id| repo.file(&Version::Commit(id.clone()), &place.relative(file)))
            .collect()
    }
}

/// The file as it would stand had only git changed it: `after`, without what is new to `before`
/// and to each of the `versions` that git could have brought.
pub fn without_git(
    before: &Content,
    after: &Content,
    versions: &[Content],
    words: &[u32],
) -> Content {
    let known: Vec<_> = versions
        .iter()
        .chain([before])
        .filter(|it| it.bytes().is_some())
        .map(text)
        .collect();
    if after.bytes().is_none() || known.is_empty() {
        return before.clone();
    }
    let after_text = text(after);
    let (new, new_keys): (Vec<_>, _) = (
        after_text.split_inclusive('\n').collect(),
        lines::keys(&after_text),
    );
    let keys: Vec<_> = known.iter().map(|text| lines::keys(text)).collect();
    let diffs: Vec<_> = keys
        .iter()
        .map(|old| lines::hunks(old, &new_keys))
        .collect();
    let added: Vec<_> = diffs
        .iter()
        .map(|hunks| lines::mask(new.len(), hunks.iter().map(|it| it.new.clone())))
        .collect();
    let by_git =
        |at: usize| marker(new[at].trim_end()).is_some_and(|_| !spells(words, &new[at][..7]));
    let is_own = |at: usize| added.iter().all(|mask| mask[at]) && !by_git(at);
    let size = |index: &usize| {
        diffs[*index]
            .iter()
            .map(|hunk| hunk.old.len() + hunk.new.len())
            .sum::<usize>()
    };
    let Some(closest) = (0..known.len()).min_by_key(size) else {
        return before.clone();
    };

    let old: Vec<_> = known[closest].split_inclusive('\n').collect();
    let everywhere: Vec<HashSet<_>> = keys.iter().map(|keys| keys.iter().collect()).collect();
    let (mut result, mut copied) = (String::new(), 0);
    for hunk in &diffs[closest] {
        // A line that some version lacks may have been removed by git.
        let removed = hunk.old.clone().filter(|&at| {
            hunk.new.clone().any(is_own)
                || everywhere
                    .iter()
                    .all(|keys_of| keys_of.contains(&keys[closest][at]))
        });
        let kept = new[copied..hunk.new.start]
            .iter()
            .copied()
            .chain(removed.map(|at| old[at]));
        kept.chain(hunk.new.clone().filter(|&at| !is_own(at)).map(|at| new[at]))
            .for_each(|line| lines::push(&mut result, line));
        copied = hunk.new.end;
    }
    new[copied..]
        .iter()
        .for_each(|line| lines::push(&mut result, line));
    if result == after_text {
        after.clone()
    } else {
        Content::Bytes(result.into_bytes())
    }
}
