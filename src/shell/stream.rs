//! What flows through a pipe or a redirection.

use std::path::PathBuf;

use super::effects::WriteExtent;
use super::words::{UNKNOWN, Word};
use crate::base::limits;

#[derive(Clone)]
pub struct Stream {
    /// The part of the content that the command's text spells out.
    pub text: String,
    /// `text` is the whole content, in the right order.
    pub is_exact: bool,
    /// The content may have words that are neither in `text` nor in the sources.
    pub is_open: bool,
    /// The content comes from git or the network, so the agent did not write it.
    pub is_from_git: bool,
    pub sources: Vec<PathBuf>,
    /// The file names that the stream lists, as the output of `find` does.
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
            is_from_git: false,
            sources: Vec::new(),
            files: Vec::new(),
        }
    }

    pub fn empty() -> Self {
        Self::exact(String::new())
    }

    pub fn from_git() -> Self {
        Self {
            is_from_git: true,
            ..Self::default()
        }
    }

    pub fn listing(files: Vec<Word>) -> Self {
        Self {
            files,
            ..Self::default()
        }
    }

    /// The output of a filter, which passes on parts of this stream and may add the words of
    /// `script`.
    pub fn filtered(mut self, script: &str) -> Self {
        self.append(Self::exact(format!("\n{script}")));
        self.is_exact = false;
        self
    }

    /// The output of a program that reads this stream and may print anything.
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
        self.is_from_git |= next.is_from_git;
        self.sources.extend(next.sources);
        self.files.extend(next.files);
    }

    /// How much of a file can be attributed to the command that writes this stream to it.
    pub fn extent(&self) -> WriteExtent {
        match self.is_open && !self.is_from_git {
            true => WriteExtent::Open,
            false => WriteExtent::Spelled,
        }
    }

    /// The stream's content as the arguments of another command.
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
