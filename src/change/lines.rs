//! Lines compared without their white space, so that indentation and endings make no difference.

use std::hash::Hash;
use std::ops::Range;
use std::time::Instant;

use similar::{Algorithm, DiffTag};

use crate::base::limits;

pub type Key = u64;

/// Old lines that gave way to new ones. Indexes count from 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    /// The numbers of the old lines, which count from 1.
    pub fn old_lines(&self) -> Range<usize> {
        self.old.start + 1..self.old.end + 1
    }

    pub fn new_lines(&self) -> Range<usize> {
        self.new.start + 1..self.new.end + 1
    }
}

/// FNV-1a, which needs no copy of the line without its white space.
pub fn key(line: &str) -> Key {
    let mut hash: Key = 0xcbf2_9ce4_8422_2325;
    for byte in line.bytes().filter(|byte| !byte.is_ascii_whitespace()) {
        hash = (hash ^ Key::from(byte)).wrapping_mul(0x0100_0000_01b3);
    }
    hash
}

pub fn keys(text: &str) -> Vec<Key> {
    text.lines().map(key).collect()
}

/// The lines of a text, with their endings.
pub fn split(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Whether a line says anything by itself, unlike a blank line or a closing bracket.
pub fn is_significant(line: &str) -> bool {
    line.contains(char::is_alphanumeric) && line.trim() != "end"
}

pub fn hunks<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let deadline = Instant::now() + limits::DIFF_TIME;
    let mut hunks: Vec<Hunk> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for operation in
        similar::capture_diff_slices_deadline(Algorithm::default(), old, new, Some(deadline))
    {
        let old = old_at..old_at + operation.old_range().len();
        let new = new_at..new_at + operation.new_range().len();
        (old_at, new_at) = (old.end, new.end);
        if operation.tag() == DiffTag::Equal {
            continue;
        }
        match hunks.last_mut() {
            Some(last) if last.old.end == old.start && last.new.end == new.start => {
                last.old.end = old.end;
                last.new.end = new.end;
            }
            _ => hunks.push(Hunk { old, new }),
        }
    }
    if Instant::now() > deadline {
        log::debug!(
            "matching {} lines ran out of time, so its hunks are coarser",
            new.len()
        );
    }
    hunks
}

/// The indexes in both texts of each line that a diff of the two keeps.
pub fn kept<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for hunk in hunks(old, new) {
        pairs.extend((old_at..hunk.old.start).zip(new_at..));
        (old_at, new_at) = (hunk.old.end, hunk.new.end);
    }
    pairs.extend((old_at..old.len()).zip(new_at..));
    pairs
}

/// For each of `count` lines, whether one of `ranges` holds it.
pub fn mask(count: usize, ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<bool> {
    let mut mask = vec![false; count];
    for range in ranges {
        mask[range].fill(true);
    }
    mask
}

/// Appends a line, after giving the text's last line the ending that it may lack.
pub fn push(text: &mut String, line: &str) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(line);
}

pub fn push_all(text: &mut String, lines: &[&str]) {
    for line in lines {
        push(text, line);
    }
}

/// Two texts as lines, and their differences.
pub struct Comparison<'a> {
    pub old: Vec<&'a str>,
    pub new: Vec<&'a str>,
    pub hunks: Vec<Hunk>,
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a str, new: &'a str) -> Self {
        Self {
            hunks: hunks(&keys(old), &keys(new)),
            old: split(old),
            new: split(new),
        }
    }

    pub fn removed(&self, hunk: &Hunk) -> &[&'a str] {
        &self.old[hunk.old.clone()]
    }

    pub fn added(&self, hunk: &Hunk) -> &[&'a str] {
        &self.new[hunk.new.clone()]
    }

    /// How many lines differ.
    pub fn size(&self) -> usize {
        self.hunks
            .iter()
            .map(|hunk| hunk.old.len() + hunk.new.len())
            .sum()
    }
}

/// For each of the `count` lines of a text, whether all `comparisons` with it find the line added.
pub fn new_to_all(count: usize, comparisons: &[Comparison]) -> Vec<bool> {
    let mut is_new = vec![true; count];
    for comparison in comparisons {
        let added = mask(count, comparison.hunks.iter().map(|hunk| hunk.new.clone()));
        for (is_new, is_added) in is_new.iter_mut().zip(added) {
            *is_new &= is_added;
        }
    }
    is_new
}

/// A line without what a formatter adds, removes or swaps.
pub fn fingerprint(line: &str) -> String {
    line.replace(|c: char| c.is_whitespace() || ";,'\"()\\".contains(c), "")
}
