//! Splits a command's arguments into options and operands.

use super::words::Word;
use crate::base::text::listed;

pub struct Arguments {
    /// Each option by itself, as `-i` or `--in-place`, with its value if it has one.
    options: Vec<(String, Word)>,
    pub operands: Vec<Word>,
}

impl Arguments {
    /// `valued` lists the options that take a value; one that ends in `?` takes it only when
    /// attached.
    pub fn of(words: &[Word], valued: &str) -> Self {
        Self::parse(words, valued, false)
    }

    /// Like [`Self::of`], for a program whose first operand ends its options.
    pub fn leading(words: &[Word], valued: &str) -> Self {
        Self::parse(words, valued, true)
    }

    fn parse(words: &[Word], valued: &str, ends_at_operand: bool) -> Self {
        let mut parsed = Self {
            options: Vec::new(),
            operands: Vec::new(),
        };
        let mut words = words.iter().cloned();
        while let Some(word) = words.next().filter(|word| word.text != "--") {
            if word.text.starts_with("--") {
                parsed.options.push(match word.text.split_once('=') {
                    Some((name, value)) => (name.to_owned(), Word::new(value)),
                    None if listed(valued, &word.text) => {
                        (word.text, words.next().unwrap_or_default())
                    }
                    None => (word.text, Word::default()),
                });
            } else if word.text.starts_with('-') && word.text != "-" {
                parsed.add_letters(&word.text[1..], valued, &mut words);
            } else {
                parsed.operands.push(word);
                if ends_at_operand {
                    break;
                }
            }
        }
        parsed.operands.extend(words);
        parsed
    }

    fn add_letters(&mut self, letters: &str, valued: &str, next: &mut impl Iterator<Item = Word>) {
        for (at, letter) in letters.char_indices() {
            let (name, rest) = (format!("-{letter}"), &letters[at + letter.len_utf8()..]);
            if listed(valued, &name) && rest.is_empty() {
                return self.options.push((name, next.next().unwrap_or_default()));
            }
            if listed(valued, &name) || listed(valued, &format!("{name}?")) {
                return self.options.push((name, Word::new(rest)));
            }
            self.options.push((name, Word::default()));
        }
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Word> {
        let options = self.options.iter();
        options.filter_map(move |(name, value)| listed(names, name).then_some(value))
    }

    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a Word> {
        self.values(names).last()
    }

    pub fn has(&self, names: &str) -> bool {
        self.value(names).is_some()
    }

    pub fn operands_after(&self, skipped: usize) -> &[Word] {
        self.operands.get(skipped..).unwrap_or_default()
    }

    /// The script of a program such as sed or grep, and its files. The script is the first operand,
    /// unless one of the `inline` options gives it or one of the `from_file` options names it.
    pub fn script_and_files(&self, inline: &str, from_file: &str) -> (String, &[Word]) {
        if self.has(from_file) {
            (Word::unknown().text, &self.operands)
        } else if self.has(inline) {
            (Word::joined(self.values(inline), "\n"), &self.operands)
        } else {
            let script = Word::joined(self.operands.first(), "");
            (script, self.operands_after(1))
        }
    }
}
