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

/// FNV-1a, which needs no copy of the line without its white space.
pub fn key(line: &str) -> Key {
    let bytes = line.bytes().filter(|byte| !byte.is_ascii_whitespace());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

pub fn keys(text: &str) -> Vec<Key> {
    text.lines().map(key).collect()
}

/// Whether a line says anything by itself, unlike a blank line or a closing bracket.
pub fn is_significant(line: &str) -> bool {
    line.contains(char::is_alphanumeric) && line.trim() != "end"
}

pub fn hunks<T: Eq + Hash>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let deadline = Some(Instant::now() + limits::DIFF_TIME);
    let (mut hunks, mut at) = (Vec::<Hunk>::new(), (0, 0));
    for operation in similar::capture_diff_slices_deadline(Algorithm::default(), old, new, deadline)
    {
        let end = (
            at.0 + operation.old_range().len(),
            at.1 + operation.new_range().len(),
        );
        match hunks.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last) if (last.old.end, last.new.end) == at => (last.old.end, last.new.end) = end,
            _ => hunks.push(Hunk {
                old: at.0..end.0,
                new: at.1..end.1,
            }),
        }
        at = end;
    }
    hunks
}

/// For each of `count` lines, whether one of `ranges` holds it.
pub fn mask(count: usize, ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<bool> {
    let mut mask = vec![false; count];
    ranges.into_iter().for_each(|range| mask[range].fill(true));
    mask
}

/// Appends a line, after giving the text's last line the ending that it may lack.
pub fn push(text: &mut String, line: &str) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text.push_str(line);
}
