//! Matching the lines of a file to those of its next version, through what a formatter does.
//!
//! A formatter wraps and joins lines, so one line may become several. Lines are matched in groups
//! that hold the same text and open the same number of brackets. These two are one group:
//!
//! ```text
//! pay('cash', total)        pay(
//!                             "cash",
//!                             total,
//!                           );
//! ```
//!
//! The brackets are what ties `);` to the call. Without it, the file before the turn would keep
//! that line, and would not parse.

use std::collections::HashMap;

use crate::base::ascii::re;
use crate::base::text::words;
use crate::change::lines;

/// What formatters add, remove or swap, besides white space.
const LAYOUT: &[u8] = b";,'\"(){}\\|";

/// The next lines of the old text, and the lines of the new text that take their place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Group {
    pub old: usize,
    pub new: usize,
    pub is_rewritten: bool,
}

/// A line without its white space, quotes and other layout.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Stripped {
    text: Vec<u8>,
    /// The number of brackets that the line opens, minus those that it closes.
    depth: isize,
    is_blank: bool,
}

impl Stripped {
    fn of(line: &str) -> Self {
        let count = |brackets: [char; 2]| line.matches(brackets).count() as isize;
        let mut text = with_plain_numbers(line).into_bytes();
        text.retain(|byte| !byte.is_ascii_whitespace() && !LAYOUT.contains(byte));
        Self {
            text,
            depth: count(['(', '{']) - count([')', '}']),
            is_blank: line.trim().is_empty(),
        }
    }
}

/// Normalises numbers, since formatters rewrite `.50` as `0.5` and choose the case of hexadecimal
/// digits.
fn with_plain_numbers(line: &str) -> String {
    let mut plain = line.to_owned();
    if line.contains(|c: char| c.is_ascii_digit()) {
        for (_, number) in re!(r"\b0[xX]\w+|\d*\.\d+|\b\d+[eE][-+]?\d+").all(line) {
            let value = number.parse::<f64>().map(|value| value.to_string());
            plain = plain.replacen(number, &value.unwrap_or(number.to_lowercase()), 1);
        }
    }
    plain
}

/// Whether a line is an import. Formatters sort imports, and the names inside one.
pub fn is_import(line: &str) -> bool {
    re!(r#"^\s*(?:(?:pub(?:\(\w+\))? )?(?:use|mod|import|from) |(?:\w+ )?"[\w./-]+"\s*$)"#)
        .is_match(line)
}

/// Divides both texts, from their first lines to their last, into groups.
pub fn groups(old_lines: &[&str], new_lines: &[&str]) -> Vec<Group> {
    let [old, new] = [old_lines, new_lines]
        .map(|lines| Vec::from_iter(lines.iter().map(|line| Stripped::of(line))));
    let mut anchors = anchors(&old, &new).into_iter();
    let mut groups = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    while old_at < old.len() || new_at < new.len() {
        let mut found = reformatted_start(&old[old_at..], &new[new_at..]);
        if found.is_empty() {
            found.extend(sorted_import(&old_lines[old_at..], &new_lines[new_at..]));
        }
        if found.is_empty() {
            // Someone changed the text here. The two versions meet again at the next anchor.
            let next = anchors.find(|&(old, new)| old >= old_at && new >= new_at);
            let (old_end, new_end) = next.unwrap_or((old.len(), new.len()));
            let end = reformatted_end(&old[old_at..old_end], &new[new_at..new_end]);
            let (old_count, new_count) = size(&end);
            found = rewritten(
                &old_lines[old_at..old_end - old_count],
                &new_lines[new_at..new_end - new_count],
            );
            found.extend(end);
        }
        let (old_count, new_count) = size(&found);
        (old_at, new_at) = (old_at + old_count, new_at + new_count);
        groups.extend(found);
    }
    groups
}

fn size(groups: &[Group]) -> (usize, usize) {
    let old = groups.iter().map(|group| group.old).sum();
    (old, groups.iter().map(|group| group.new).sum())
}

fn reformatted(old: usize, new: usize) -> Group {
    Group {
        old,
        new,
        is_rewritten: false,
    }
}

/// The places of the lines that each text has once, and that a diff of the two keeps.
fn anchors(old: &[Stripped], new: &[Stripped]) -> Vec<(usize, usize)> {
    let mut counts: HashMap<&Stripped, usize> = HashMap::new();
    for line in old.iter().chain(new) {
        *counts.entry(line).or_default() += 1;
    }
    let mut kept = lines::kept(old, new);
    kept.retain(|&(index, _)| counts[&old[index]] == 2 && !old[index].text.is_empty());
    kept
}

/// The first group, with the blank lines above it. Empty if the texts differ there in more than
/// their layout.
fn reformatted_start(old: &[Stripped], new: &[Stripped]) -> Vec<Group> {
    let blanks = |lines: &[Stripped]| lines.iter().take_while(|line| line.is_blank).count();
    let (old_blanks, new_blanks) = (blanks(old), blanks(new));
    let shared = old_blanks.min(new_blanks);
    if shared > 0 {
        return vec![reformatted(1, 1); shared];
    }
    let Some(group) = first_group(&old[old_blanks..], &new[new_blanks..]) else {
        return Vec::new();
    };
    match (old_blanks, new_blanks) {
        (0, 0) => vec![group],
        _ => vec![reformatted(old_blanks, new_blanks), group],
    }
}

/// The groups at the end of both texts that differ only in their layout.
fn reformatted_end(old: &[Stripped], new: &[Stripped]) -> Vec<Group> {
    let [mut old, mut new] = [old, new].map(<[Stripped]>::to_vec);
    for lines in [&mut old, &mut new] {
        lines.reverse();
        lines.iter_mut().for_each(|line| line.text.reverse());
    }
    let mut groups = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    loop {
        let found = reformatted_start(&old[old_at..], &new[new_at..]);
        if found.is_empty() {
            groups.reverse();
            return groups;
        }
        let (old_count, new_count) = size(&found);
        (old_at, new_at) = (old_at + old_count, new_at + new_count);
        groups.extend(found);
    }
}

/// The lines of one text that a group holds so far.
#[derive(Default)]
struct PartialGroup<'a> {
    rest: &'a [Stripped],
    count: usize,
    text: Vec<u8>,
    depth: isize,
}

impl<'a> PartialGroup<'a> {
    fn starting(lines: &'a [Stripped]) -> Option<Self> {
        let mut side = Self {
            rest: lines,
            ..Self::default()
        };
        side.take_line().map(|()| side)
    }

    fn take_line(&mut self) -> Option<()> {
        let line = self.rest.split_off_first()?;
        self.count += 1;
        self.text.extend(&line.text);
        self.depth += line.depth;
        Some(())
    }

    /// Whether its next line holds only brackets, and brings it closer to `depth`.
    fn approaches(&self, depth: isize) -> bool {
        self.rest.first().is_some_and(|line| {
            line.text.is_empty() && line.depth.signum() == (depth - self.depth).signum()
        })
    }
}

/// The fewest first lines of both texts that hold the same text and open as many brackets.
fn first_group(old: &[Stripped], new: &[Stripped]) -> Option<Group> {
    let (mut old, mut new) = (PartialGroup::starting(old)?, PartialGroup::starting(new)?);
    let mut compared = 0;
    loop {
        let shared = old.text.len().min(new.text.len());
        if old.text[compared..shared] != new.text[compared..shared] {
            return None;
        }
        compared = shared;
        let is_even = old.text.len() == new.text.len();
        if is_even && old.depth == new.depth {
            return Some(reformatted(old.count, new.count));
        }
        let takes_new = match is_even {
            true => new.approaches(old.depth) || old.rest.is_empty(),
            false => new.text.len() < old.text.len(),
        };
        if takes_new { &mut new } else { &mut old }.take_line()?;
    }
}

/// The groups of a stretch whose first and last lines were changed.
fn rewritten(old: &[&str], new: &[&str]) -> Vec<Group> {
    let [old_prints, new_prints] =
        [old, new].map(|lines| Vec::from_iter(lines.iter().map(|line| lines::fingerprint(line))));
    let mut groups = Vec::new();
    let mut done = 0;
    for hunk in lines::hunks(&old_prints, &new_prints) {
        groups.extend(vec![reformatted(1, 1); hunk.old.start - done]);
        done = hunk.old.end;
        groups.push(Group {
            old: hunk.old.len(),
            new: hunk.new.len(),
            is_rewritten: true,
        });
    }
    groups.extend(vec![reformatted(1, 1); old.len() - done]);
    groups
}

/// The first statement of both texts, if it is an import whose names were only put in order.
fn sorted_import(old: &[&str], new: &[&str]) -> Option<Group> {
    let [old, new] = [first_import(old)?, first_import(new)?];
    let [old_words, new_words] = [old, new].map(|lines| {
        let mut found = Vec::from_iter(lines.iter().flat_map(|line| words(line)));
        found.sort_unstable();
        found
    });
    (old_words == new_words).then(|| reformatted(old.len(), new.len()))
}

fn first_import<'a>(lines: &'a [&'a str]) -> Option<&'a [&'a str]> {
    lines.first().filter(|line| is_import(line))?;
    let mut depth = 0;
    let last = lines.iter().position(|line| {
        depth += Stripped::of(line).depth;
        depth <= 0
    })?;
    Some(&lines[..=last])
}
