//! What flows through a pipe or a redirection.

use std::path::PathBuf;

use super::effects::Reach;
use super::words::{UNKNOWN, Word};
use crate::base::limits;

#[derive(Clone)]
pub struct Stream {
    /// The part of its content that the command spells out.
    pub text: String,
    /// That is all of it, in its order.
    pub is_exact: bool,
    /// It may hold words that are neither in `text` nor in the sources.
    pub is_open: bool,
    /// It comes from git or the network, so the agent did not write it.
    pub is_borrowed: bool,
    pub sources: Vec<PathBuf>,
    /// It lists these files.
    pub files: Vec<Word>,
}

/// The output of a program that is not known.
impl Default for Stream {
    fn default() -> Self {
        Self {
            is_exact: false,
            is_open: true,
            ..Self::empty()
        }
    }
}

impl Stream {
    pub fn exact(text: String) -> Self {
        Self {
            is_open: text.contains(UNKNOWN),
            text,
            is_exact: true,
            is_borrowed: false,
            sources: Vec::new(),
            files: Vec::new(),
        }
    }

    pub fn empty() -> Self {
        Self::exact(String::new())
    }

    pub fn borrowed() -> Self {
        Self {
            is_borrowed: true,
            ..Self::default()
        }
    }

    pub fn listing(files: Vec<Word>) -> Self {
        Self {
            files,
            ..Self::default()
        }
    }

    /// What a program makes of it that passes on parts of it, and may add the words of `script`.
    pub fn filtered(mut self, script: &str) -> Self {
        self.append(Self::exact(format!("\n{script}")));
        self.is_exact = false;
        self
    }

    /// What a program makes of it that may print anything.
    pub fn transformed(self) -> Self {
        Self {
            is_open: true,
            ..self.filtered("")
        }
    }

    pub fn append(&mut self, next: Self) {
        let size = self.text.len() + next.text.len();
        let paths = self.sources.len() + next.sources.len() + self.files.len() + next.files.len();
        if size > limits::COMMAND_BYTES || paths > 2 * limits::SNAPSHOT_FILES {
            *self = Self::default();
            return;
        }
        self.text += &next.text;
        self.is_exact &= next.is_exact;
        self.is_open |= next.is_open;
        self.is_borrowed |= next.is_borrowed;
        self.sources.extend(next.sources);
        self.files.extend(next.files);
    }

    /// How much of a file that it is written to is the command's.
    pub fn reach(&self) -> Reach {
        match self.is_open && !self.is_borrowed {
            true => Reach::Open,
            false => Reach::Spelled,
        }
    }

    /// Its content as the arguments of another command.
    pub fn as_words(&self) -> Vec<Word> {
        if self.is_exact {
            self.text.split_whitespace().map(Word::unquoted).collect()
        } else if self.files.is_empty() {
            vec![Word::unknown()]
        } else {
            self.files.clone()
        }
    }
}
