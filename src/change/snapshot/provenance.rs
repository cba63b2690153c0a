//! Where the files that a command reads came from, as far as earlier calls of the session made them.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::CallSite;
use crate::base::disk;
use crate::shell::Earlier;

/// The kinds of record that this keeps in a session.
const WRITTEN: &str = "written";
const BORROWED: &str = "borrowed";

#[derive(Serialize, Deserialize)]
enum Borrowed {
    Always,
    /// Within the turn of this prompt, the snapshots say whose each of its lines is.
    ExceptIn(Option<String>),
}

fn key(path: &Path) -> String {
    disk::locate(path).to_string_lossy().into_owned()
}

impl CallSite<'_> {
    /// The turn spells this file out, so it is read when the turn runs it.
    pub(super) fn note_written(&self, file: &Path) -> io::Result<()> {
        match self.prompt {
            Some(prompt) => self.session.save(WRITTEN, &key(file), &prompt),
            None => Ok(()),
        }
    }

    /// The file or the folder is filled with what the agent did not write.
    pub(super) fn note_borrowed(&self, path: &Path) -> io::Result<()> {
        self.session.save(BORROWED, &key(path), &Borrowed::Always)
    }

    /// The file gets a copy of one of the project's.
    pub(super) fn note_set_aside(&self, file: &Path) -> io::Result<()> {
        let borrowed = Borrowed::ExceptIn(self.prompt.map(str::to_owned));
        self.session.save(BORROWED, &key(file), &borrowed)
    }

    fn has_written(&self, file: &Path) -> bool {
        let prompt: Option<String> = self.session.load(WRITTEN, &key(file));
        prompt.is_some() && prompt.as_deref() == self.prompt
    }
}

impl Earlier for CallSite<'_> {
    fn script(&self, file: &Path) -> Option<String> {
        let content = self.has_written(file).then(|| disk::read(file))?;
        Some(content.text()?.into_owned())
    }

    fn is_borrowed(&self, file: &Path) -> bool {
        let file = disk::locate(file);
        let mut places = file.ancestors().take_while(|place| *place != self.project);
        let note = places.find_map(|place| self.session.load(BORROWED, &place.to_string_lossy()));
        match note {
            None => false,
            Some(_) if self.has_written(&file) => false,
            Some(Borrowed::Always) => true,
            Some(Borrowed::ExceptIn(prompt)) => prompt.as_deref() != self.prompt,
        }
    }
}
