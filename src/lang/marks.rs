//! Forms of code that one line shows, such as a breakpoint or a test's focus.

use super::Source;
use crate::base::ascii::Ascii;
use crate::base::text::mentions;

#[derive(Clone, Copy)]
pub struct Marks {
    /// The cheap test: a line with the mark holds one of these.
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
    /// The code on the line before it.
    pub fn lead(&self) -> &str {
        self.code[..self.column].trim()
    }
}

/// For a pattern that can mean nothing else.
pub(super) fn always(_: &Source, _: &Match) -> bool {
    true
}
