//! Whether brackets balance, in the languages that have no exact parser here.

use super::{Language, Source, tree};

pub struct Imbalance {
    pub line: usize,
    pub message: String,
}

/// The first bracket without a partner.
pub fn imbalance(source: &Source) -> Option<Imbalance> {
    match source.language {
        Language::Ruby | Language::Shell => pair(source, &from_tree(source)),
        // Brackets may be split across `#if`, so one branch that balances is enough.
        _ => {
            let with = |branch| pair(source, &Lexer::new(source, branch).brackets()?);
            with(Branch::First)
                .filter(|_| with(Branch::Last).is_some() && with(Branch::None).is_some())
        }
    }
}

fn pair(source: &Source, brackets: &[(usize, u8)]) -> Option<Imbalance> {
    let at = |offset: usize, message: String| {
        Some(Imbalance {
            line: source.line_at(offset),
            message,
        })
    };
    let indent = |offset: usize| {
        let line = source.line(source.line_at(offset));
        line.len() - line.trim_start().len()
    };
    let mut open: Vec<(usize, u8)> = Vec::new();
    // A brace that lost its partner takes an outer one's, which shows in the indentation.
    let mut misaligned = None;
    for &(offset, bracket) in brackets {
        let opener = match bracket {
            b')' => b'(',
            b']' => b'[',
            b'}' => b'{',
            _ => {
                open.push((offset, bracket));
                continue;
            }
        };
        match open.pop() {
            Some((start, found)) if found == opener => {
                let leads_line =
                    || source.line_range(source.line_at(offset)).start + indent(offset) == offset;
                if opener == b'{' && leads_line() && indent(offset) < indent(start) {
                    misaligned = misaligned.filter(|&inner| inner > start).or(Some(start));
                }
            }
            Some((start, found)) if found != b'{' => {
                return at(start, format!("`{}` is never closed", found as char));
            }
            _ => return at(offset, format!("`{}` closes nothing", bracket as char)),
        }
    }
    let (start, found) = open.pop()?;
    let start = misaligned
        .filter(|&inner| inner > start && found == b'{')
        .unwrap_or(start);
    at(start, format!("`{}` is never closed", found as char))
}

/// Ruby and shell cannot be split into tokens without a parser.
fn from_tree(source: &Source) -> Vec<(usize, u8)> {
    // A `case` pattern ends in a lone `)`.
    let counted: &[u8] = match source.language {
        Language::Shell if source.text.contains("esac") => b"{}[]",
        _ => b"{}()[]",
    };
    let mut brackets = Vec::new();
    let Some(root) = source.tree() else {
        return brackets;
    };
    tree::walk(root, |node| {
        if node.is_named() {
            return !matches!(node.kind(), "string_array" | "symbol_array" | "regex");
        }
        let text = tree::text(node, &source.text);
        if text == node.kind() {
            let found = text.bytes().filter(|byte| counted.contains(byte));
            brackets.extend(found.map(|byte| (node.start_byte(), byte)));
        }
        true
    });
    brackets
}

/// Which branch of each `#if` is read.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    First,
    Last,
    None,
}

/// The comments and literals of Go, Java, C#, C and C++, which differ only in a few forms.
struct Lexer<'s> {
    text: &'s [u8],
    language: Language,
    branch: Branch,
    at: usize,
    brackets: Vec<(usize, u8)>,
    /// For each open `#if`: how many brackets came before it, and where its first branch ends.
    conditions: Vec<(usize, Option<usize>)>,
}

impl<'s> Lexer<'s> {
    fn new(source: &'s Source, branch: Branch) -> Self {
        let (text, language) = (source.text.as_bytes(), source.language.family());
        Self {
            text,
            language,
            branch,
            at: 0,
            brackets: Vec::new(),
            conditions: Vec::new(),
        }
    }

    /// `None` when a literal or comment does not end, since then brackets cannot be told apart.
    fn brackets(mut self) -> Option<Vec<(usize, u8)>> {
        let mut line_start = true;
        while let Some(&byte) = self.text.get(self.at) {
            if byte == b'#' && line_start && matches!(self.language, Language::C | Language::CSharp)
            {
                self.directive()?;
            } else if !self.skip_literal(0)? {
                if b"()[]{}".contains(&byte) {
                    self.brackets.push((self.at, byte));
                }
                self.at += 1;
            }
            line_start = byte == b'\n' || line_start && byte.is_ascii_whitespace();
        }
        Some(self.brackets)
    }

    fn rest(&self) -> &'s [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn skip_past(&mut self, opening: usize, closing: &[u8]) -> Option<()> {
        self.at += opening;
        self.at += memchr::memmem::find(self.rest(), closing)? + closing.len();
        Some(())
    }

    fn skip_line(&mut self) {
        self.at += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    fn directive(&mut self) -> Option<()> {
        let name = self.rest()[1..].trim_ascii_start();
        let count = self.brackets.len();
        if name.starts_with(b"if") {
            self.conditions.push((count, None));
        } else if name.starts_with(b"el") {
            let (start, first_end) = self.conditions.last_mut()?;
            first_end.get_or_insert(count);
            if self.branch != Branch::First {
                self.brackets.truncate(*start);
            }
        } else if name.starts_with(b"endif") {
            let (start, first_end) = self.conditions.pop()?;
            // An include guard is no choice between branches.
            let guard = start == 0 && self.conditions.is_empty();
            match self.branch {
                Branch::First => self.brackets.truncate(first_end.unwrap_or(count)),
                Branch::None if !guard && pairs_off(&self.brackets[start..]) => {}
                Branch::None if !guard => self.brackets.truncate(start),
                _ => {}
            }
        }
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

    /// Skips the comment or literal that starts here, and says whether there was one.
    fn skip_literal(&mut self, depth: usize) -> Option<bool> {
        let before = &self.text[..self.at];
        let word = before
            .iter()
            .rev()
            .take(64)
            .take_while(|b| b.is_ascii_alphanumeric() || **b == b'\'');
        match (self.language, self.rest()) {
            (_, [b'/', b'/', ..]) => self.skip_line(),
            (_, [b'/', b'*', ..]) => self.skip_past(2, b"*/")?,
            (Language::Go, [b'`', ..]) => self.skip_past(1, b"`")?,
            (Language::C, [b'"', ..]) if before.ends_with(b"R") => {
                let delimiter = &self.rest()[1..memchr::memchr(b'(', self.rest())?];
                self.skip_past(1, &[b")", delimiter, b"\""].concat())?;
            }
            (Language::C, [b'\'', ..]) if word.last().is_some_and(u8::is_ascii_digit) => {
                self.at += 1
            }
            (Language::CSharp, [b'"', ..]) => self.skip_csharp_string(depth)?,
            (Language::Java, [b'"', b'"', b'"', ..]) => {
                self.at += 3;
                while !self.rest().starts_with(b"\"\"\"") {
                    self.at += if *self.rest().first()? == b'\\' { 2 } else { 1 };
                }
                self.at += 3;
            }
            (_, &[quote @ (b'"' | b'\''), ..]) => self.skip_quoted(quote)?,
            _ => return Some(false),
        }
        Some(true)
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

    fn skip_csharp_string(&mut self, depth: usize) -> Option<()> {
        const MAX_NESTING: usize = 32;
        let prefix = || {
            self.text[..self.at]
                .iter()
                .rev()
                .take(8)
                .take_while(|byte| b"@$".contains(byte))
        };
        let (verbatim, holes) = (prefix().any(|&b| b == b'@'), prefix().any(|&b| b == b'$'));
        let quotes = self.rest().iter().take_while(|&&byte| byte == b'"').count();
        if quotes >= 3 && !verbatim {
            return self.skip_past(quotes, &self.rest()[..quotes]);
        }
        self.at += 1;
        loop {
            match self.rest() {
                [b'"', b'"', ..] if verbatim => self.at += 2,
                [b'\\', ..] if !verbatim => self.at += 2,
                [b'{', b'{', ..] => self.at += 2,
                [b'{', ..] if holes && depth < MAX_NESTING => {
                    while *self.rest().first()? != b'}' {
                        if !self.skip_literal(depth + 1)? {
                            self.at += 1;
                        }
                    }
                }
                [b'"', ..] => break,
                [b'\n', ..] if !verbatim => return None,
                [] => return None,
                _ => self.at += 1,
            }
        }
        self.at += 1;
        Some(())
    }
}

fn pairs_off(brackets: &[(usize, u8)]) -> bool {
    brackets
        .iter()
        .filter(|(_, bracket)| b"([{".contains(bracket))
        .count()
        * 2
        == brackets.len()
}
