//! A list of options, as a data file writes it.

use serde::Deserialize;

use super::name_matches;

/// `--fix` is a flag, `--format=` takes a value, `--bail?` may take a number or a truth value, and
/// `--output.*` stands for every option that starts so. Each also matches with `=VALUE` attached.
#[derive(Default, Deserialize)]
pub struct Options(Vec<String>);

impl Options {
    /// How many of `words` the option at their start takes up. `None` when it is not listed.
    pub fn length_at(&self, words: &[&str]) -> Option<usize> {
        let (first, rest) = words.split_first()?;
        let name = first.split('=').next().unwrap_or_default();
        let is_this = |listed: &&String| name_matches(listed.trim_end_matches(['=', '?']), name);
        let listed = self.0.iter().find(is_this)?;
        let takes_next = match rest.first() {
            Some(_) if first.contains('=') => false,
            Some(next) if listed.ends_with('=') => !next.starts_with('-'),
            Some(next) if listed.ends_with('?') => {
                next.parse::<u32>().is_ok() || next.parse::<bool>().is_ok()
            }
            _ => false,
        };
        Some(1 + usize::from(takes_next))
    }

    /// Whether one of `words` is listed, and is not switched off with `=false`.
    pub fn are_among(&self, words: &[&str]) -> bool {
        let mut switched_on = words.iter().filter(|word| !word.ends_with("=false"));
        switched_on.any(|word| self.length_at(&[word]).is_some())
    }

    /// For each of `words`, whether it is a listed option or the value of one.
    pub fn mark(&self, words: &[&str]) -> Vec<bool> {
        let mut marks = Vec::new();
        while marks.len() < words.len() {
            match self.length_at(&words[marks.len()..]) {
                Some(length) => marks.extend(vec![true; length]),
                None => marks.push(false),
            }
        }
        marks
    }
}
