//! Finds the brackets outside comments and literals, in languages that descend from C.

use super::Bracket;

/// What the lexer needs to know about one language.
pub struct Lexicon {
    pub has_preprocessor: bool,
    /// Skips a literal of a form that only this language has, if one starts here, and says whether
    /// it did. `None` when the literal does not end.
    pub skip_own_literal: fn(&mut Lexer) -> Option<bool>,
}

/// Which branch of each `#if` is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Branch {
    First,
    Last,
    None,
}

/// An `#if` that is still open. Both fields are indexes into the list of brackets.
struct OpenIf {
    start: usize,
    end_of_first_branch: Option<usize>,
}

pub struct Lexer<'s> {
    text: &'s [u8],
    lexicon: &'s Lexicon,
    branch: Branch,
    at: usize,
    /// How many literals are open around code that is itself inside a literal.
    pub nesting: usize,
    brackets: Vec<Bracket>,
    conditions: Vec<OpenIf>,
    /// The offsets of the bytes in code that are not ASCII.
    pub(super) non_ascii: Vec<usize>,
}

impl<'s> Lexer<'s> {
    pub(super) fn new(text: &'s str, lexicon: &'s Lexicon, branch: Branch) -> Self {
        Self {
            text: text.as_bytes(),
            lexicon,
            branch,
            at: 0,
            nesting: 0,
            brackets: Vec::new(),
            conditions: Vec::new(),
            non_ascii: Vec::new(),
        }
    }

    /// `None` when a literal or comment does not end, since then brackets cannot be told apart.
    pub(super) fn brackets(mut self) -> Option<Vec<Bracket>> {
        self.run()?;
        Some(self.brackets)
    }

    pub(super) fn run(&mut self) -> Option<()> {
        let mut starts_line = true;
        while let Some(&byte) = self.text.get(self.at) {
            if byte == b'#' && starts_line && self.lexicon.has_preprocessor {
                self.follow_condition()?;
                self.skip_directive()?;
            } else if !self.skip_literal()? {
                if b"()[]{}".contains(&byte) {
                    self.brackets.push(Bracket {
                        offset: self.at,
                        byte,
                    });
                } else if !byte.is_ascii() {
                    self.non_ascii.push(self.at);
                }
                self.at += 1;
            }
            starts_line = byte == b'\n' || starts_line && byte.is_ascii_whitespace();
        }
        Some(())
    }

    pub fn before(&self) -> &'s [u8] {
        &self.text[..self.at.min(self.text.len())]
    }

    pub fn rest(&self) -> &'s [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn advance(&mut self, bytes: usize) {
        self.at += bytes;
    }

    /// Skips the `opening` bytes, and then all up to the end of `closing`.
    pub fn skip_past(&mut self, opening: usize, closing: &[u8]) -> Option<()> {
        self.at += opening;
        self.at += memchr::memmem::find(self.rest(), closing)? + closing.len();
        Some(())
    }

    /// Skips the comment or literal that starts here, and says whether there was one.
    pub fn skip_literal(&mut self) -> Option<bool> {
        match self.rest() {
            [b'/', b'/', ..] => self.skip_line(),
            [b'/', b'*', ..] => self.skip_past(2, b"*/")?,
            _ if (self.lexicon.skip_own_literal)(self)? => {}
            &[quote @ (b'"' | b'\''), ..] => self.skip_quoted(quote)?,
            _ => return Some(false),
        }
        Some(true)
    }

    fn skip_line(&mut self) {
        self.at += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    fn skip_quoted(&mut self, quote: u8) -> Option<()> {
        self.at += 1;
        loop {
            match self.rest() {
                [] | [b'\n', ..] => return None,
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'\\', ..] => self.at += 2,
                [byte, ..] => {
                    self.at += 1;
                    if *byte == quote {
                        return Some(());
                    }
                }
            }
        }
    }

    /// At a directive, drops the brackets of the branches that are not read.
    fn follow_condition(&mut self) -> Option<()> {
        let name = self.rest()[1..].trim_ascii_start();
        let so_far = self.brackets.len();
        if name.starts_with(b"if") {
            self.conditions.push(OpenIf {
                start: so_far,
                end_of_first_branch: None,
            });
        } else if name.starts_with(b"el") {
            let condition = self.conditions.last_mut()?;
            condition.end_of_first_branch.get_or_insert(so_far);
            if self.branch != Branch::First {
                self.brackets.truncate(condition.start);
            }
        } else if name.starts_with(b"endif") {
            let condition = self.conditions.pop()?;
            self.close(&condition);
        }
        Some(())
    }

    fn close(&mut self, condition: &OpenIf) {
        // An include guard is always taken, so its brackets are kept.
        let is_guard = condition.start == 0 && self.conditions.is_empty();
        match (self.branch, condition.end_of_first_branch) {
            (Branch::First, Some(end)) => self.brackets.truncate(end),
            (Branch::None, _) if !is_guard && !pairs_off(&self.brackets[condition.start..]) => {
                self.brackets.truncate(condition.start);
            }
            _ => {}
        }
    }

    fn skip_directive(&mut self) -> Option<()> {
        while !matches!(self.rest(), [] | [b'\n', ..]) {
            match self.rest() {
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [b'\\', b'\n', ..] => self.at += 2,
                [b'/', b'*', ..] => self.skip_past(2, b"*/")?,
                [b'/', b'/', ..] => self.skip_line(),
                [b'"', ..] => self.skip_quoted(b'"').unwrap_or(()),
                _ => self.at += 1,
            }
        }
        Some(())
    }
}

fn pairs_off(brackets: &[Bracket]) -> bool {
    let opening = brackets
        .iter()
        .filter(|bracket| b"([{".contains(&bracket.byte));
    opening.count() * 2 == brackets.len()
}
