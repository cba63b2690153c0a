//! Remembers where files came from, for later commands of the session that read them.

use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::site::CallSite;
use crate::base::disk;
use crate::shell::Earlier;

/// The kinds of session record that this module stores.
const WRITTEN: &str = "written";
const FROM_GIT: &str = "borrowed";

#[derive(Serialize, Deserialize)]
enum FromGit {
    Always,
    /// The file counts as not the agent's, except in the turn of this prompt, whose snapshots show
    /// who wrote each line.
    ExceptIn(Option<String>),
}

fn key(path: &Path) -> String {
    disk::locate(path).to_string_lossy().into_owned()
}

impl CallSite<'_> {
    /// Notes that the turn wrote this file's whole text. If the turn runs the file, it is analysed
    /// as a script.
    pub(super) fn note_written(&self, file: &Path) -> io::Result<()> {
        match self.prompt {
            Some(prompt) => self.session.save(WRITTEN, &key(file), &prompt),
            None => Ok(()),
        }
    }

    /// Notes that a file or a folder is filled with content that the agent did not write.
    pub(super) fn note_from_git(&self, path: &Path) -> io::Result<()> {
        self.session.save(FROM_GIT, &key(path), &FromGit::Always)
    }

    /// Notes that a file receives a copy of one of the project's files.
    pub(super) fn note_set_aside(&self, file: &Path) -> io::Result<()> {
        let origin = FromGit::ExceptIn(self.prompt.map(str::to_owned));
        self.session.save(FROM_GIT, &key(file), &origin)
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

    fn is_from_git(&self, file: &Path) -> bool {
        let file = disk::locate(file);
        let mut places = file.ancestors().take_while(|place| *place != self.project);
        let note = places.find_map(|place| self.session.load(FROM_GIT, &place.to_string_lossy()));
        match note {
            None => false,
            Some(_) if self.has_written(&file) => false,
            Some(FromGit::Always) => true,
            Some(FromGit::ExceptIn(prompt)) => prompt.as_deref() != self.prompt,
        }
    }
}
