//! Turns a command's words into the files that it reads and writes.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::words::{UNKNOWN, Word};
use super::{Area, Shell, Stream, Write, WriteExtent, WriteKind};
use crate::base::{disk, limits, platform};

impl Shell<'_> {
    /// The paths that a word names. A part that is unknown stays marked.
    pub(super) fn paths(&self, word: &Word) -> Vec<PathBuf> {
        // A word that starts with something unknown may lead anywhere in the project.
        let start = match word.text.starts_with(UNKNOWN) {
            true => crate::git::root_of(&self.cwd).unwrap_or(&self.cwd),
            false => &self.cwd,
        };
        let path: PathBuf = start
            .join(&*platform::from_shell(&word.text))
            .components()
            .collect();
        if !word.is_glob() || !is_known(&path) {
            return vec![path];
        }
        let mut found = self.matches(word);
        // Whether two stars cross folders depends on the shell's options.
        let may_match_more = word.text.contains("**")
            || self.has_run_others
            || self.effects.brings_from_git
            || !self.contents.is_empty();
        if may_match_more {
            found.push(start.join(word.text.replace(['*', '?'], &UNKNOWN.to_string())));
        }
        if found.is_empty() || path.exists() {
            found.push(path);
        }
        found
    }

    fn matches(&self, word: &Word) -> Vec<PathBuf> {
        let folder = glob::Pattern::escape(&self.cwd.to_string_lossy());
        let pattern =
            Path::new(&folder).join(platform::from_shell(&word.pattern).replace("**", "*"));
        let wants_hidden = disk::file_name(&pattern).starts_with('.');
        let found = glob::glob(&pattern.to_string_lossy()).into_iter().flatten();
        found
            .flatten()
            .filter(|path| wants_hidden || !disk::file_name(path).starts_with('.'))
            .take(limits::SNAPSHOT_FILES + 1)
            .collect()
    }

    pub(super) fn with_globs_expanded(&self, words: &[Word]) -> Vec<Word> {
        let mut expanded = Vec::new();
        for word in words {
            if !word.is_glob() {
                expanded.push(word.clone());
                continue;
            }
            for path in self.paths(word) {
                expanded.push(Word::new(disk::relative(&path, &self.cwd)));
            }
        }
        expanded
    }

    /// The content of `files`, as far as this command has put it there.
    pub(super) fn read(&self, files: &[Word]) -> Stream {
        let mut all = Stream::empty();
        for path in files.iter().flat_map(|file| self.paths(file)) {
            all.append(self.content_of(&path));
        }
        all
    }

    fn content_of(&self, path: &Path) -> Stream {
        let mut content = self.contents.get(path).cloned().unwrap_or_else(|| Stream {
            is_open: !path.exists(),
            is_from_git: self
                .effects
                .from_git
                .iter()
                .any(|place| path.starts_with(place))
                || self.earlier.is_from_git(path),
            ..Stream::default()
        });
        if is_known(path) && !is_device(path) {
            content.sources.push(path.to_owned());
        }
        content
    }

    /// Records that `stream` is redirected to a file.
    pub(super) fn store(&mut self, file: &Word, stream: &Stream, appends: bool) {
        let text = Rc::from(stream.text.as_str());
        let kind = match (stream.is_exact && !stream.is_open, appends) {
            (true, false) => WriteKind::Overwrite(text),
            (true, true) => WriteKind::Append(text),
            (false, false) => WriteKind::Rewrite(text),
            (false, true) => WriteKind::Edit(text),
        };
        let first = self.effects.writes.len();
        for path in self.targets(std::slice::from_ref(file)) {
            self.write(path, kind.clone(), stream);
        }
        if appends {
            self.narrow(first, WriteExtent::Spelled, WriteExtent::Adding);
            self.narrow(first, WriteExtent::Open, WriteExtent::AppendsOutput);
        }
    }

    /// Lowers the extent `from` to `to`, in the writes from the index `first` on.
    pub(super) fn narrow(&mut self, first: usize, from: WriteExtent, to: WriteExtent) {
        for write in self.effects.writes[first..]
            .iter_mut()
            .filter(|write| write.extent == from)
        {
            write.extent = to;
        }
    }

    /// Records that `files` are changed in place. `words` has what the change may insert.
    pub(super) fn edit(&mut self, files: &[Word], words: &Stream) {
        let kind = WriteKind::Edit(Rc::from(words.text.as_str()));
        for path in self.targets(files) {
            self.write(path, kind.clone(), &words.clone().filtered(""));
        }
    }

    pub(super) fn remove(&mut self, files: &[Word]) {
        for path in self.targets(files) {
            self.write(path, WriteKind::Remove, &Stream::empty());
        }
    }

    pub(super) fn copy(&mut self, source: &Path, copy: PathBuf) {
        let content = self.content_of(source);
        self.write(copy, WriteKind::Copy, &content);
    }

    pub(super) fn targets(&self, files: &[Word]) -> Vec<PathBuf> {
        let named = files.iter().filter(|file| !matches!(&*file.text, "" | "-"));
        named.flat_map(|file| self.paths(file)).collect()
    }

    pub(super) fn write(&mut self, path: PathBuf, kind: WriteKind, stream: &Stream) {
        self.steps += 1 + stream.sources.len() + stream.text.len() / limits::COMMAND_BYTES_PER_STEP;
        self.effects.is_truncated |= self.steps >= limits::COMMAND_STEPS;
        if is_device(&path) || self.effects.is_truncated {
            return;
        }
        self.remember(&path, &kind, stream);
        self.effects.brings_from_git |= stream.is_from_git;
        if stream.is_from_git {
            self.effects.from_git.push(path.clone());
            // The content comes straight from git or the network, so none of it is the agent's.
            if stream.text.trim().is_empty() && stream.sources.is_empty() {
                if kind.replaces() && path.is_file() {
                    self.effects.discards.push(area_of(&path, true));
                }
                return;
            }
        } else {
            self.effects.sources.extend(stream.sources.iter().cloned());
        }
        self.effects.inserted.insert(Rc::from(stream.text.as_str()));
        let removes = kind == WriteKind::Remove;
        if !is_known(&path) {
            return self.watch(area_of(&path, removes));
        }
        if self.in_background {
            self.unawaited.push(self.effects.writes.len());
        }
        self.effects.writes.push(Write {
            path,
            kind,
            extent: if removes {
                WriteExtent::None
            } else {
                stream.extent()
            },
            sources: stream.sources.clone(),
        });
    }

    fn remember(&mut self, path: &Path, kind: &WriteKind, stream: &Stream) {
        let mut content = match kind {
            WriteKind::Remove => return,
            _ if kind.replaces() => Stream::empty(),
            _ => self.content_of(path),
        };
        content.append(stream.clone());
        self.contents.insert(path.to_owned(), content);
    }

    pub(super) fn watch(&mut self, area: Area) {
        if !self.effects.areas.contains(&area) {
            self.effects.areas.push(area);
        }
    }

    /// Watches the whole project, for `code` that edits files without showing which.
    pub(super) fn watch_everything(&mut self, code: &str) {
        self.effects.inserted.insert(code.into());
        self.seek(code);
        let anywhere = self.paths(&Word::unknown()).remove(0);
        self.watch(Area {
            edits: true,
            ..area_of(&anywhere, true)
        });
    }

    pub(super) fn seek(&mut self, pattern: &str) {
        self.effects.sought.insert(pattern.into());
    }
}

pub fn is_known(path: &Path) -> bool {
    !path.to_string_lossy().contains(UNKNOWN)
}

fn is_device(path: &Path) -> bool {
    // On Windows, `/dev/null` has been given the drive of the current folder.
    let parts = path.components();
    let path: PathBuf = parts
        .skip_while(|part| matches!(part, Component::Prefix(_)))
        .collect();
    path.starts_with("/dev") && !path.starts_with("/dev/shm") || path.starts_with("/proc")
}

/// The files that a path with unknown parts may stand for.
pub fn area_of(path: &Path, removes: bool) -> Area {
    let under = path.ancestors().find(|folder| is_known(folder));
    let mut name = disk::file_name(path).replace(UNKNOWN, "*");
    while name.contains("**") {
        name = name.replace("**", "*");
    }
    let is_any = name == "*" || is_known(path);
    Area {
        under: under.unwrap_or(path).to_owned(),
        names: if is_any { Vec::new() } else { vec![name] },
        removes,
        edits: !removes,
    }
}
