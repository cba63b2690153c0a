//! Models what each known program does with its arguments. Any other program is assumed to write no
//! file.

use std::path::{Component, Path, PathBuf};

use super::arguments::Arguments;
use super::printing::{echo, printf};
use super::words::{UNKNOWN, Word};
use super::{Decision, Shell, Stream, WriteKind, files};
use crate::base::text::listed;

/// Programs that run the rest of their arguments, each with its options that take a value.
const WRAPPERS: &[(&str, &str)] = &[
    ("sudo doas", "-u -g"),
    ("env", "-u"),
    ("nice ionice", "-n -c"),
    ("timeout", "-s -k"),
    ("npx bunx", "-p"),
    ("time nohup setsid exec builtin command stdbuf busybox", ""),
];
/// Programs that run the arguments after their `run` or `exec` subcommand.
const RUNNERS: &str = "uv poetry pipenv pdm hatch bundle pnpm mise";
const RUNNER_OPTIONS: &str = "--with --python -p --project";
/// Programs that print parts of the files that they are given.
const FILTERS: &str = "head tail sort uniq cut tac paste expand unexpand fold fmt";
/// Programs that neither print a file's content nor make one.
const INERT: &str = ": true false test [ set shopt unset export local declare readonly typeset \
    exit return break continue sleep chmod rmdir trap";

impl Shell<'_> {
    /// Follows one simple command, and returns what it prints.
    pub(super) fn command(&mut self, words: &[Word], input: &Stream) -> Stream {
        let Some((program, rest)) = words.split_first() else {
            return Stream::empty();
        };
        self.nested(|shell| {
            if let Some(function) = shell.functions.get(&program.text).cloned() {
                shell.set_arguments(rest);
                return shell.redirected(&function.0, &function.1, input.clone());
            }
            match wrapped(program.program_name(), rest) {
                Some(inner) if inner.is_empty() => Stream::default(),
                Some(inner) => shell.command(&inner, input),
                None => shell.program(program, rest, input),
            }
        })
    }

    fn program(&mut self, program: &Word, words: &[Word], input: &Stream) -> Stream {
        let name = program.program_name();
        if self.file_command(name, words, input) || self.builtin(name, words, input) {
            return Stream::empty();
        }
        match name {
            "echo" => Stream::exact(echo(words)),
            "printf" => Stream::exact(printf(words)),
            "pwd" => Stream::exact(self.cwd.to_string_lossy().into_owned()),
            // `command` only gets here with `-v`.
            "which" | "command" if let Some(sought) = words.last() => {
                Stream::exact(format!("{UNKNOWN}/{}", sought.text))
            }
            "mktemp" => {
                let file = std::env::temp_dir().join(format!("mktemp.{}", self.steps));
                self.new_folders.push(file.clone());
                Stream::exact(file.to_string_lossy().into_owned())
            }
            "cat"
                if words
                    .iter()
                    .all(|word| word.text == "-" || !word.text.starts_with('-')) =>
            {
                self.input_of(words, input)
            }
            "tee" | "sponge" => {
                let arguments = Arguments::of(words, "");
                for file in &arguments.operands {
                    self.store(file, input, arguments.has("-a --append"));
                }
                input.clone()
            }
            "curl" | "wget" => Stream::from_git(),
            "git" => self.git(words, input),
            // npm's package has a second command, and `npx` takes a version.
            _ if matches!(name.split('@').next(), Some("stopgate" | "stopgate-native")) => {
                self.effects.decisions.extend(decision_in(words));
                self.other_program(name, words, input)
            }
            "find" => self.find(words),
            "ls" | "grep" | "egrep" | "rg" | "fd" => self.search(name, words, input),
            "xargs" | "parallel" => self.xargs(words, input),
            _ if listed(FILTERS, name) => {
                let arguments = Arguments::of(words, "-n -c -o -d -f -k -t");
                let stream = self.input_of(&arguments.operands, input).filtered("");
                if let Some(file) = arguments.value("-o").filter(|_| name == "sort") {
                    self.store(file, &stream, false);
                }
                stream
            }
            _ => self
                .editor(name, words, input)
                .or_else(|| self.interpreter(program, words, input))
                .unwrap_or_else(|| self.other_program(name, words, input)),
        }
    }

    fn other_program(&mut self, name: &str, words: &[Word], input: &Stream) -> Stream {
        self.has_run_others = true;
        if name == "tar" && input.is_from_git {
            let folder = Vec::from_iter(
                Arguments::of(words, "-C --directory")
                    .value("-C --directory")
                    .cloned(),
            );
            self.effects.from_git.extend(self.targets(&folder));
            self.effects.brings_from_git = true;
        }
        self.effects.brings_from_git |= name == "gh"
            && words
                .iter()
                .any(|word| listed("checkout merge sync", &word.text));
        input.clone().transformed()
    }

    /// The content of `files`, where `-` or no file at all stands for `input`.
    pub(super) fn input_of(&self, files: &[Word], input: &Stream) -> Stream {
        if files.is_empty() {
            return input.clone();
        }
        let mut all = Stream::empty();
        for file in files {
            all.append(match file.text.as_str() {
                "-" => input.clone(),
                _ => self.read(std::slice::from_ref(file)),
            });
        }
        all
    }

    /// Returns whether `name` is a command that only changes the shell's own state.
    fn builtin(&mut self, name: &str, words: &[Word], input: &Stream) -> bool {
        let arguments = Arguments::of(words, "-d -p -n");
        match name {
            "cd" => self.change_folder(arguments.operands.first(), "OLDPWD"),
            "pushd" => self.change_folder(arguments.operands.first(), "DIRSTACK"),
            "popd" => self.change_folder(self.variable("DIRSTACK").first(), "OLDPWD"),
            "wait" => self.unawaited.clear(),
            "shift" => {
                let count = words.first().and_then(|word| word.text.parse().ok());
                let values = self.variable("@");
                self.set_arguments(values.get(count.unwrap_or(1)..).unwrap_or_default());
            }
            "set" if words.first().is_some_and(|word| word.text == "--") => {
                self.set_arguments(&words[1..])
            }
            "read" | "mapfile" | "readarray" => {
                let values = match (&arguments.operands[..], name) {
                    ([_], "read") if input.is_exact => vec![Word::new(input.text.trim())],
                    ([_], _) => input.as_words(),
                    _ => vec![Word::unknown()],
                };
                for variable in &arguments.operands {
                    self.set(&variable.text, values.clone());
                }
            }
            _ => return listed(INERT, name),
        }
        true
    }

    /// Follows a `cd`. The previous folder is saved in the variable that `memory` names.
    pub(super) fn change_folder(&mut self, target: Option<&Word>, memory: &str) {
        let target = match target {
            Some(word) if word.text == "-" => self.variable("OLDPWD"),
            Some(word) => vec![word.clone()],
            None => self.variable("HOME"),
        };
        let Some(folder) = self.targets(&target).into_iter().next() else {
            return;
        };
        let folder = normalized(&folder);
        let is_missing = files::is_known(&folder) && !self.is_folder(&folder);
        let is_unsure = is_missing || self.in_branch;
        self.has_unsure_cd |= is_unsure;
        if !(is_unsure && self.skips_unsure_cd) {
            self.set(memory, vec![Word::new(self.cwd.to_string_lossy())]);
            self.cwd = folder;
        }
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir() || self.new_folders.iter().any(|new| new.starts_with(path))
    }

    /// Returns whether `name` is a command that handles whole files, and prints nothing.
    fn file_command(&mut self, name: &str, words: &[Word], input: &Stream) -> bool {
        match name {
            "cp" | "mv" | "install" | "rsync" => self.transfer(name, words),
            "rm" | "unlink" => self.remove(&Arguments::of(words, "").operands),
            "patch" => self.patch(words, input),
            "mkdir" => {
                let folders = self.targets(&Arguments::of(words, "-m").operands);
                self.new_folders.extend(folders);
            }
            "touch" => {
                let mut files = self.targets(&Arguments::of(words, "-d -t -r").operands);
                files.retain(|file| files::is_known(file) && !file.exists());
                for file in files {
                    self.write(file, WriteKind::Append("".into()), &Stream::empty());
                }
            }
            "dd" => {
                let named = |key| -> Vec<_> {
                    let values = words.iter().filter_map(|word| word.text.strip_prefix(key));
                    values.map(Word::new).collect()
                };
                let stream = self.input_of(&named("if="), input).filtered("");
                self.edit(&named("of="), &stream);
            }
            _ => return false,
        }
        true
    }

    /// `cp`, `mv` and their like.
    pub(super) fn transfer(&mut self, name: &str, words: &[Word]) {
        let valued = match name {
            "rsync" => "-e --exclude --include",
            _ => "-t -S -m -o -g --target-directory",
        };
        let arguments = Arguments::of(words, valued);
        let folder = arguments.value("-t --target-directory");
        let folder = folder.filter(|_| name != "rsync");
        let (target, sources) = match (folder, arguments.operands.split_last()) {
            (Some(folder), _) => (folder, &arguments.operands[..]),
            (None, Some(last_and_others)) => last_and_others,
            (None, None) => return,
        };
        let Some(place) = self.paths(target).into_iter().next() else {
            return;
        };
        for word in sources {
            let means_its_content = word.text.ends_with("/.")
                || name == "rsync" && word.text.ends_with('/')
                || arguments.has("-T");
            for source in self.paths(word) {
                for copy in self.destinations(&source, &place, means_its_content) {
                    self.copy(&source, copy);
                }
                if name == "mv" {
                    self.write(source, WriteKind::Remove, &Stream::empty());
                }
            }
        }
    }

    /// Where a copy of `source` may end up. A `place` that does not exist yet may be a folder by
    /// the time of the copy.
    fn destinations(&self, source: &Path, place: &Path, means_its_content: bool) -> Vec<PathBuf> {
        let inside = place.join(source.file_name().unwrap_or_default());
        if means_its_content || place.is_file() {
            vec![place.to_owned()]
        } else if place.is_dir() {
            vec![inside]
        } else if self.has_run_others || self.is_folder(place) || !self.contents.is_empty() {
            vec![inside, place.to_owned()]
        } else {
            vec![place.to_owned()]
        }
    }
}

/// The command that `name` runs, if it is a wrapper.
fn wrapped(name: &str, words: &[Word]) -> Option<Vec<Word>> {
    let first = words.first().map_or("", |word| word.text.as_str());
    if name == "command" && listed("-v -V", first) {
        return None;
    }
    if listed(RUNNERS, name) && listed("run exec", first) {
        return Some(Arguments::leading(&words[1..], RUNNER_OPTIONS).operands);
    }
    let (_, valued) = WRAPPERS.iter().find(|(names, _)| listed(names, name))?;
    let is_setting =
        |word: &Word| word.text.contains('=') || word.text.starts_with(char::is_numeric);
    let inner = Arguments::leading(words, valued).operands;
    Some(inner.into_iter().skip_while(is_setting).collect())
}

/// Resolves `..` without asking the disk, as `cd` does. That also works for a folder that does not
/// exist yet.
fn normalized(folder: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in folder.components() {
        match part {
            Component::ParentDir if files::is_known(&plain) => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}

/// What `stopgate` decides with these arguments.
fn decision_in(words: &[Word]) -> Option<Decision> {
    let arguments = Arguments::of(words, "-C --repo --config");
    match arguments.operands.first()?.text.as_str() {
        _ if arguments.has("-h --help") => None,
        "accept" | "trust" if arguments.has("--revoke") => Some(Decision::Approval),
        "pause" if !arguments.has("--off") => Some(Decision::Pause),
        "accept" => Some(Decision::Acceptance),
        "trust" if arguments.has("--direct") => Some(Decision::DirectRun),
        "trust" if arguments.has("-y --yes") => Some(Decision::Approval),
        "install" | "uninstall" if arguments.has("--checks --purge") => Some(Decision::Approval),
        _ => None,
    }
}
