//! Finds constructs that a single line shows, such as a breakpoint or a focused test.

use super::Source;
use crate::base::ascii::Ascii;
use crate::base::text::mentions;

#[derive(Clone, Copy)]
pub struct Marks {
    /// A prefilter: every line with the mark contains one of these texts.
    pub hints: &'static [&'static str],
    /// Matches the line without its comments and strings. A group in it names the mark.
    pub pattern: &'static Ascii,
    /// Whether a match means the mark, and not something else of that name.
    pub confirm: fn(&Source, &Match) -> bool,
}

pub struct Match<'a> {
    pub line: usize,
    pub column: usize,
    pub name: &'a str,
    /// The line without its comments and strings.
    pub code: &'a str,
}

impl Marks {
    /// The name of the mark on a line.
    pub fn find(&self, source: &Source, line: usize) -> Option<String> {
        if !mentions(source.line(line), self.hints) {
            return None;
        }
        let code = source.code(line);
        let code = code.trim_end();
        for (column, name) in self.pattern.all(code) {
            if (self.confirm)(
                source,
                &Match {
                    line,
                    column,
                    name,
                    code,
                },
            ) {
                return Some(name.to_owned());
            }
        }
        None
    }
}

impl Match<'_> {
    /// The code that precedes the match on its line.
    pub fn lead(&self) -> &str {
        self.code[..self.column].trim()
    }
}

/// The `confirm` function for a pattern that needs no confirmation.
pub(super) fn always(_: &Source, _: &Match) -> bool {
    true
}
