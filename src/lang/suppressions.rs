//! Comments and attributes that silence a linter or a type checker, and name no rule.

use super::Source;
use crate::base::ascii::Ascii;
use crate::base::text::mentions;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    File,
    Line,
}

#[derive(Clone, Copy)]
pub struct Directive {
    pub reach: Reach,
    /// A prefilter: every line with the directive contains one of these texts.
    pub hints: &'static [&'static str],
    /// Matches a comment without its marks, or a line of code that starts with `#` or `@`.
    pub pattern: &'static Ascii,
    /// Whether the directive really has this reach on the given line.
    pub holds: fn(&Source, usize) -> bool,
}

pub struct Suppression {
    pub reach: Reach,
    pub text: String,
}

pub fn find(source: &Source, line: usize) -> Option<Suppression> {
    let directives = source.language.suppressions.iter();
    for directive in directives.filter(|directive| mentions(source.line(line), directive.hints)) {
        for candidate in candidates(source, line) {
            if let Some(text) = directive.pattern.first(&candidate)
                && (directive.holds)(source, line)
            {
                return Some(Suppression {
                    reach: directive.reach,
                    text: text.to_owned(),
                });
            }
        }
    }
    None
}

fn candidates(source: &Source, line: usize) -> Vec<String> {
    let is_mark = |c: char| c.is_whitespace() || "/*#<!->".contains(c);
    let comments = source.comments(line);
    let mut texts: Vec<_> = comments
        .map(|comment| comment.trim_matches(is_mark).to_owned())
        .collect();
    let code = source.uncommented(source.line_range(line));
    if code.trim_start().starts_with(['#', '@']) {
        texts.push(code.trim().to_owned());
    }
    texts
}

pub(super) fn anywhere(_: &Source, _: usize) -> bool {
    true
}

pub(super) fn unindented(source: &Source, line: usize) -> bool {
    !source.line(line).starts_with([' ', '\t'])
}

pub(super) fn above_the_code(source: &Source, line: usize) -> bool {
    (1..=line).all(|above| !source.has_code(above))
}

/// Whether the directive has its line to itself, and no later text has one of `lifts`.
pub(super) fn is_never_lifted(source: &Source, line: usize, lifts: &[&str]) -> bool {
    let stands_alone = !source.has_code(line) || source.line(line).trim_start().starts_with('#');
    stands_alone && !mentions(&source.text[source.line_range(line).end..], lifts)
}
