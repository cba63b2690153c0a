//! The lines that a turn wrote in a file, each between its neighbours. They are known again by
//! those when git brings them back, or when a fixer has changed a token of theirs.

use std::collections::{HashMap, HashSet};

use super::step::Step;
use crate::change::Retouched;
use crate::change::lines::{self, Comparison, Key};

/// A changed line that is at least this similar counts as the same line, retouched.
const RETOUCHED: f64 = 0.6;

/// The line above another, or the one below it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Neighbour {
    Above(Key),
    Below(Key),
}

fn neighbours(text: &[&str], index: usize) -> [Neighbour; 2] {
    let key = |at: usize| lines::key(text.get(at).unwrap_or(&""));
    [
        Neighbour::Above(key(index.wrapping_sub(1))),
        Neighbour::Below(key(index + 1)),
    ]
}

#[derive(Default)]
pub struct Authored {
    written: HashMap<Key, Written>,
    /// The lines that the turn found in the file.
    found: HashSet<Key>,
}

struct Written {
    text: String,
    neighbours: [Neighbour; 2],
}

/// What became of the turn's lines that others seem to have replaced.
#[derive(Default)]
pub struct Fate {
    /// The indexes of the lines that are back exactly as the turn wrote them.
    pub returned: HashSet<usize>,
    pub retouched: Vec<Retouched>,
}

impl Authored {
    pub fn by(steps: &[Step]) -> Self {
        let mut authored = Self::default();
        for step in steps.iter().filter(|step| step.before != step.after) {
            let [old, new] =
                [&step.before, &step.after].map(|text| text.text().unwrap_or_default());
            authored.add(&Comparison::new(&old, &new));
        }
        authored
    }

    fn add(&mut self, change: &Comparison) {
        for line in change.hunks.iter().flat_map(|hunk| change.removed(hunk)) {
            self.written.remove(&lines::key(line));
        }
        // A line that was there before, anywhere, could be taken for the new one.
        let old: HashSet<_> = change.old.iter().map(|line| lines::key(line)).collect();
        if self.found.is_empty() {
            self.found.clone_from(&old);
        }
        for index in change.hunks.iter().flat_map(|hunk| hunk.new.clone()) {
            let text = change.new[index];
            if lines::is_significant(text) && !old.contains(&lines::key(text)) {
                let written = Written {
                    text: text.to_owned(),
                    neighbours: neighbours(&change.new, index),
                };
                self.written.insert(lines::key(text), written);
            }
        }
    }

    /// `is_own` says which lines of `text` are known to be the turn's.
    pub fn fate_in(&self, text: &[&str], is_own: &[bool]) -> Fate {
        let mut missing: HashMap<_, _> = self
            .written
            .iter()
            .map(|(&key, line)| (key, line))
            .collect();
        let mut others = Vec::new();
        for (index, line) in text.iter().enumerate() {
            match is_own[index] {
                true => drop(missing.remove(&lines::key(line))),
                false => others.push(index),
            }
        }
        let mut fate = Fate::default();
        for &index in &others {
            let key = lines::key(text[index]);
            let is_at_its_place = |line: &&Written| {
                neighbours(text, index)
                    .iter()
                    .any(|near| line.neighbours.contains(near))
            };
            if missing.get(&key).is_some_and(is_at_its_place) {
                missing.remove(&key);
                fate.returned.insert(index);
            }
        }
        let mut by_neighbour: HashMap<Neighbour, &Written> = HashMap::new();
        let mut missing: Vec<_> = missing.into_values().collect();
        missing.sort_by_key(|line| &line.text);
        for line in missing {
            by_neighbour.extend(line.neighbours.iter().map(|&near| (near, line)));
        }
        others.retain(|index| {
            !fate.returned.contains(index) && !self.found.contains(&lines::key(text[*index]))
        });
        for index in others {
            let near = neighbours(text, index);
            let mut candidates = near.iter().filter_map(|near| by_neighbour.get(near));
            let is_alike =
                |line: &&&Written| strsim::sorensen_dice(&line.text, text[index]) > RETOUCHED;
            if let Some(line) = candidates.find(is_alike) {
                fate.retouched.push(Retouched {
                    line: index + 1,
                    as_written: line.text.clone(),
                });
            }
        }
        fate
    }
}
