//! Telling a command's own writing from what git, or another program, changed while it ran.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::base::ascii::re;
use crate::base::content::Content;
use crate::base::text::name_parts;
use crate::base::unknown::Answer;
use crate::change::lines::{self, Hunk, Key};
use crate::git::{Repo, Version};
use crate::lang::markers::{self, Marker};
use crate::project::places::Place;
use crate::project::stored;

/// How alike a line has to stay for its change to be a retouch.
const RETOUCHED: f64 = 0.5;

fn digest(word: &str) -> u32 {
    let hash = blake3::hash(word.as_bytes());
    u32::from_le_bytes(hash.as_bytes().as_chunks().0[0])
}

/// The parts of words in `text`, and its conflict markers.
fn parts(text: &str) -> Vec<String> {
    let mut parts: Vec<_> = name_parts(text).collect();
    for marker in ["<", "=", ">", "|"].map(|sign| sign.repeat(markers::LENGTH)) {
        if text.contains(&marker) {
            parts.push(marker);
        }
    }
    parts
}

fn parts_of_lines(lines: &[&str]) -> Vec<String> {
    lines.iter().flat_map(|line| parts(line)).collect()
}

/// What `texts` can spell, as sorted hashes.
pub fn vocabulary<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<u32> {
    let mut all = Vec::new();
    for text in texts {
        all.extend(parts(text));
        let mut unescaped = text.to_owned();
        for escape in ["\\n", "\\t", "\\1", "\\2"] {
            unescaped = unescaped.replace(escape, " ");
        }
        all.extend(parts(&unescaped));
        // sed's commands `a`, `i` and `c` need no space before their text.
        for (_, word) in re!(r"(?m)(?:^|[\d$/;{])[aic](\w+)").all(text) {
            all.extend(parts(word));
        }
    }
    let mut words: Vec<_> = all.iter().map(|word| digest(word)).collect();
    words.sort_unstable();
    words.dedup();
    words
}

fn spells(words: &[u32], part: &str) -> bool {
    words.binary_search(&digest(part)).is_ok()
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
            old: lines::split(old),
            new: lines::split(new),
            hunks,
        }
    }

    fn removed(&self, hunk: &Hunk) -> &[&'a str] {
        &self.old[hunk.old.clone()]
    }

    fn added(&self, hunk: &Hunk) -> &[&'a str] {
        &self.new[hunk.new.clone()]
    }

    fn size(&self) -> usize {
        self.hunks
            .iter()
            .map(|hunk| hunk.old.len() + hunk.new.len())
            .sum()
    }

    /// The parts of words that a hunk has only on its new side.
    fn gain(&self, hunk: &Hunk) -> Vec<String> {
        let had: HashSet<_> = parts_of_lines(self.removed(hunk)).into_iter().collect();
        let mut parts = parts_of_lines(self.added(hunk));
        parts.retain(|part| !had.contains(part));
        parts
    }

    /// A substitution inside a word makes one that neither the file nor the command had.
    fn is_retouched(&self, hunk: &Hunk) -> bool {
        let mut pairs = self.removed(hunk).iter().zip(self.added(hunk));
        hunk.old.len() == hunk.new.len()
            && pairs.all(|(old, new)| strsim::sorensen_dice(old, new) > RETOUCHED)
    }

    /// The new text with `hunks` undone.
    fn without(&self, hunks: &[&Hunk]) -> String {
        let mut text = String::new();
        let mut copied = 0;
        for hunk in hunks {
            lines::push_all(&mut text, &self.new[copied..hunk.new.start]);
            lines::push_all(&mut text, self.removed(hunk));
            copied = hunk.new.end;
        }
        lines::push_all(&mut text, &self.new[copied..]);
        text
    }
}

/// `after` without the hunks that gained a word which is not in the command.
pub fn explained_part(before: &Content, after: &Content, words: &[u32]) -> Content {
    let (old, new) = (
        before.text().unwrap_or_default(),
        after.text().unwrap_or_default(),
    );
    let change = Comparison::new(&old, &new);
    let moved: HashSet<_> = change
        .hunks
        .iter()
        .flat_map(|hunk| parts_of_lines(change.removed(hunk)))
        .collect();
    let mut others = Vec::new();
    for hunk in &change.hunks {
        let is_explained = change
            .gain(hunk)
            .iter()
            .all(|part| moved.contains(part) || spells(words, part));
        if !is_explained && !change.is_retouched(hunk) {
            others.push(hunk);
        }
    }
    if others.is_empty() {
        after.clone()
    } else {
        Content::Bytes(change.without(&others).into_bytes())
    }
}

pub struct Explained {
    /// The new text without the hunks that are accounted for.
    pub undone: String,
    /// Those are all of them.
    pub is_whole: bool,
}

/// Finds the hunks that `inserted` accounts for. This is for a write that has no snapshot, where
/// `base` may lack changes that are older than the turn.
pub fn explained(base: &str, after: &str, inserted: &str) -> Explained {
    let words = vocabulary([inserted]);
    let change = Comparison::new(base, after);
    let gains: Vec<_> = change.hunks.iter().map(|hunk| change.gain(hunk)).collect();
    let mut own = Vec::new();
    for (hunk, gain) in change.hunks.iter().zip(&gains) {
        // Of two like insertions, one may be the user's.
        let has_twin =
            hunk.old.is_empty() && gains.iter().filter(|&other| other == gain).count() > 1;
        if !gain.is_empty() && !has_twin && gain.iter().all(|part| spells(&words, part)) {
            own.push(hunk);
        }
    }
    Explained {
        undone: change.without(&own),
        is_whole: own.len() == change.hunks.len(),
    }
}

/// The commits that git may have brought content from during a call, for each repository.
#[derive(Default)]
pub struct Brought(HashMap<PathBuf, Answer<Vec<Version>>>);

impl Brought {
    /// The file in each of them. `named` are commits that were known before the call.
    pub fn versions(
        &mut self,
        place: &Place,
        file: &Path,
        named: &[String],
        since: i64,
    ) -> Answer<Vec<Content>> {
        let Some(repo) = &place.repo else {
            return Ok(Vec::new());
        };
        let commits = self
            .0
            .entry(place.root.clone())
            .or_insert_with(|| commits(repo, named, since));
        let path = place.relative(file);
        Ok(commits
            .clone()?
            .iter()
            .map(|version| stored::file(repo, version, &path))
            .collect())
    }
}

fn commits(repo: &Repo, named: &[String], since: i64) -> Answer<Vec<Version>> {
    let mut ids = Vec::new();
    // The command may name commits of other repositories too.
    for id in named {
        ids.extend(repo.commit(id)?.map(|commit| commit.id));
    }
    ids.extend(repo.visited_since(since)?);
    ids.extend(repo.next_parents()?.into_iter().skip(1));
    Ok(ids.into_iter().map(Version::Commit).collect())
}

/// The file as it would stand had only git changed it: `after`, without what is new to `before`
/// and to each of the `versions` that git could have brought.
pub fn without_git(
    before: &Content,
    after: &Content,
    versions: &[Content],
    words: &[u32],
) -> Answer<Content> {
    let mut known = Vec::new();
    for version in versions.iter().chain([before]) {
        if let Content::Unreadable(unknown) = version {
            return Err(unknown.clone());
        }
        known.extend(version.text());
    }
    let Some(new) = after.text() else {
        return Ok(before.clone());
    };
    let comparisons: Vec<_> = known.iter().map(|old| Comparison::new(old, &new)).collect();
    let Some(closest) = comparisons
        .iter()
        .min_by_key(|comparison| comparison.size())
    else {
        return Ok(before.clone());
    };
    let is_own = own_lines(&comparisons, &closest.new, words);
    let known_keys: Vec<HashSet<Key>> = known
        .iter()
        .map(|text| text.lines().map(lines::key).collect())
        .collect();

    let mut result = String::new();
    let mut copied = 0;
    for hunk in &closest.hunks {
        lines::push_all(&mut result, &closest.new[copied..hunk.new.start]);
        let has_own_line = is_own[hunk.new.clone()].contains(&true);
        for line in closest.removed(hunk) {
            // A line that some version lacks may have been removed by git.
            if has_own_line
                || known_keys
                    .iter()
                    .all(|keys| keys.contains(&lines::key(line)))
            {
                lines::push(&mut result, line);
            }
        }
        for at in hunk.new.clone().filter(|&at| !is_own[at]) {
            lines::push(&mut result, closest.new[at]);
        }
        copied = hunk.new.end;
    }
    lines::push_all(&mut result, &closest.new[copied..]);
    Ok(if result == new {
        after.clone()
    } else {
        Content::Bytes(result.into_bytes())
    })
}

/// For each new line: whether every comparison finds it added, and it is no marker of git's.
fn own_lines(comparisons: &[Comparison], new: &[&str], words: &[u32]) -> Vec<bool> {
    let is_gits = |line: &str| {
        Marker::on(line.trim_end()).is_some() && !spells(words, &line[..markers::LENGTH])
    };
    let mut is_own: Vec<_> = new.iter().map(|line| !is_gits(line)).collect();
    for comparison in comparisons {
        let added = lines::mask(
            new.len(),
            comparison.hunks.iter().map(|hunk| hunk.new.clone()),
        );
        for (own, is_added) in is_own.iter_mut().zip(added) {
            *own &= is_added;
        }
    }
    is_own
}
