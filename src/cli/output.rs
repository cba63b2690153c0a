//! Printing. A reader that has gone away is no error.

use std::io::Write;

use crate::report::{Rendered, machine};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Format {
    pub fn print(self, report: &Rendered) {
        match self {
            Self::Text => print(&report.text),
            Self::Json => print_json(&report.json),
        }
    }
}

/// Keeps the text's styles only where they are wanted.
pub fn print(text: &str) {
    let _ = anstream::stdout().write_all(text.as_bytes());
}

pub fn print_exactly(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

pub fn print_json(value: &serde_json::Value) {
    print_exactly(&machine::printed(value));
}

/// One line on stderr.
pub fn note(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
