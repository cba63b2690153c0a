//! The files and the identifiers that a change renamed. An old failure under a new name is still
//! old.

use std::collections::HashMap;

use crate::base::path;
use crate::base::text::{offset_in, words};
use crate::change::{ChangeSet, FileChange, Status, lines};
use crate::lang::Files;

/// Where a file, or a folder that is new, was before the change.
pub fn old_path<'a>(change: &'a ChangeSet, place: &'a str) -> &'a str {
    if let Some(file) = change.file(place) {
        return file.old_path();
    }
    let mut inside = change
        .files
        .iter()
        .filter(|file| path::folder(&file.path) == place);
    match inside.find(|file| file.status == Status::Renamed) {
        Some(moved) if change.before.exists(place) == Ok(false) => path::folder(moved.old_path()),
        _ => place,
    }
}

/// The old name of each identifier that took another's place in a line that otherwise stayed.
pub struct Renames(HashMap<String, String>);

impl Renames {
    pub fn of(change: &ChangeSet) -> Self {
        let mut renames = Self(HashMap::new());
        change.files.iter().for_each(|file| renames.add_file(file));
        renames
    }

    fn add_file(&mut self, file: &FileChange) {
        let (Some(old), Some(new)) = (file.old_text(), file.text()) else {
            return;
        };
        for hunk in &file.hunks {
            let old_lines = Vec::from_iter(hunk.old_lines().map(|line| old.line(line)));
            let new_lines = Vec::from_iter(hunk.new_lines().map(|line| new.line(line)));
            let [old_shapes, new_shapes] = [&old_lines, &new_lines]
                .map(|lines| Vec::from_iter(lines.iter().map(|line| shape(line))));
            for (was, now) in lines::kept(&old_shapes, &new_shapes) {
                self.add_line(old_lines[was], new_lines[now]);
            }
        }
    }

    fn add_line(&mut self, old: &str, new: &str) {
        let mut changed =
            Vec::from_iter(words(old).zip(words(new)).filter(|(was, now)| was != now));
        changed.sort_unstable();
        changed.dedup();
        let is_name = |word: &str| !word.starts_with(|c: char| c.is_ascii_digit());
        if changed.len() == 1 || 2 * changed.len() <= words(old).count() {
            for (was, now) in changed
                .into_iter()
                .filter(|(was, now)| is_name(was) && is_name(now))
            {
                self.0.insert(now.to_owned(), was.to_owned());
            }
        }
    }

    /// `text` with each identifier under its old name.
    pub fn undo(&self, text: &str) -> String {
        let (mut undone, mut copied) = (String::new(), 0);
        for word in words(text) {
            if let Some(old) = self.0.get(word) {
                let start = offset_in(text, word);
                undone.extend([&text[copied..start], old]);
                copied = start + word.len();
            }
        }
        undone + &text[copied..]
    }
}

/// A line's punctuation, and the number of its words.
fn shape(line: &str) -> (String, usize) {
    let punctuation = line.replace(
        |c: char| c.is_alphanumeric() || c == '_' || c.is_whitespace(),
        "",
    );
    (punctuation, words(line).count())
}
