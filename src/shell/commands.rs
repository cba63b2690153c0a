//! What each known program does with its arguments. Any other program writes nothing visibly.

use std::path::{Path, PathBuf};

use super::words::{UNKNOWN, Word, unescape};
use super::{Shell, Stream, WriteKind};
use crate::base::text::listed;
use crate::base::{limits, path};

/// Programs that run the rest of their arguments, each with its options that take a value.
const WRAPPERS: &[(&str, &str)] = &[
    ("sudo", "-u -g"),
    ("env", "-u"),
    ("time", ""),
    ("nice", "-n"),
    ("nohup", ""),
    ("exec", ""),
    ("builtin", ""),
    ("stdbuf", ""),
    ("timeout", "-s -k"),
    ("npx", "-p"),
    ("bunx", ""),
];
/// The same, after `run` or `exec`.
const RUNNERS: &str = "uv poetry pipenv pdm hatch bundle pnpm";
/// Programs that print parts of the files that they are given.
const FILTERS: &str = "head tail sort uniq cut tr tac nl paste expand unexpand fold fmt iconv jq";

/// A command's arguments, told apart.
pub struct Arguments {
    /// Each option by itself, as `-i` or `--in-place`, with its value if it has one.
    pub options: Vec<(String, Word)>,
    pub operands: Vec<Word>,
}

impl Arguments {
    /// `valued` lists the options that take a value; one that ends in `?` takes it only when attached.
    /// With `leading`, the first operand ends the options.
    pub fn parse(words: &[Word], valued: &str, leading: bool) -> Self {
        let (mut options, mut operands) = (Vec::new(), Vec::new());
        let mut words = words.iter().cloned();
        while let Some(word) = words.next() {
            if word.text == "--" {
                break;
            } else if word.text.starts_with("--") {
                options.push(match word.text.split_once('=') {
                    Some((name, value)) => (name.to_owned(), Word::new(value)),
                    None if listed(valued, &word.text) => {
                        (word.text, words.next().unwrap_or_default())
                    }
                    None => (word.text, Word::default()),
                });
            } else if let Some(letters) = word.text.strip_prefix('-').filter(|it| !it.is_empty()) {
                for (at, letter) in letters.char_indices() {
                    let (name, rest) = (format!("-{letter}"), &letters[at + letter.len_utf8()..]);
                    if listed(valued, &name) && rest.is_empty() {
                        options.push((name, words.next().unwrap_or_default()));
                    } else if listed(valued, &name) || listed(valued, &format!("{name}?")) {
                        options.push((name, Word::new(rest)));
                        break;
                    } else {
                        options.push((name, Word::default()));
                    }
                }
            } else {
                operands.push(word);
                if leading {
                    break;
                }
            }
        }
        operands.extend(words);
        Self { options, operands }
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Word> {
        self.options
            .iter()
            .filter(move |(name, _)| listed(names, name))
            .map(|(_, value)| value)
    }

    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a Word> {
        self.values(names).last()
    }

    pub fn has(&self, names: &str) -> bool {
        self.value(names).is_some()
    }
}

impl Shell<'_> {
    /// Follows one simple command, and returns what it prints.
    pub(super) fn command(&mut self, words: &[Word], input: &Stream) -> Stream {
        let Some((program, rest)) = words.split_first() else {
            return Stream::default();
        };
        self.nested(|shell| shell.program(program, rest, input))
            .unwrap_or_default()
    }

    fn program(&mut self, program: &Word, rest: &[Word], input: &Stream) -> Stream {
        let name = path::name(&program.text);
        let arguments = |valued| Arguments::parse(rest, valued, false);
        if let Some((_, valued)) = WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name) {
            let inner = Arguments::parse(rest, valued, true).operands;
            let settings = inner.iter().take_while(|it| {
                it.text.contains('=') || it.text.starts_with(|c: char| c.is_ascii_digit())
            });
            return self.command(&inner[settings.count()..], input);
        }
        match name {
            "command" if !rest.first().is_some_and(|it| it.text.starts_with('-')) => {
                return self.command(rest, input);
            }
            _ if listed(RUNNERS, name)
                && rest.first().is_some_and(|it| listed("run exec", &it.text)) =>
            {
                return self.command(
                    &Arguments::parse(&rest[1..], "--with --python -p --project", true).operands,
                    input,
                );
            }
            "echo" => return Stream::of_text(echo(rest)),
            "printf" => return Stream::of_text(printf(rest)),
            "pwd" => return Stream::of_text(self.cwd.to_string_lossy().into_owned()),
            "mktemp" => {
                return Stream::of_text(
                    std::env::temp_dir()
                        .join(format!("mktemp.{}", self.steps))
                        .to_string_lossy()
                        .into_owned(),
                );
            }
            "cat" => {
                let arguments = arguments("");
                let flow = if arguments.operands.is_empty() {
                    input.clone()
                } else {
                    self.read(&arguments.operands)
                };
                return Stream {
                    text: flow.text.filter(|_| arguments.options.is_empty()),
                    ..flow
                };
            }
            "tee" | "sponge" => {
                let arguments = arguments("");
                arguments
                    .operands
                    .iter()
                    .for_each(|file| self.store(file, input, arguments.has("-a --append")));
                return input.clone();
            }
            "curl" | "wget" => {
                return Stream {
                    is_imported: true,
                    ..Stream::default()
                };
            }
            "git" => return self.git(rest, input),
            "find" => return self.find(rest),
            "ls" | "grep" | "egrep" | "rg" | "fd" => return self.search(name, rest, input),
            "xargs" | "parallel" => return self.xargs(rest, input),
            "sed" | "gsed" => return self.sed(rest, input),
            "awk" | "gawk" => return self.awk(rest, input),
            _ if listed(FILTERS, name) => {
                let arguments = arguments("-n -c -o -d -f -k -t");
                let flow = self.filter(&arguments.operands, input);
                arguments
                    .value("-o")
                    .filter(|_| name == "sort")
                    .inspect(|file| self.store(file, &flow, false));
                return flow;
            }
            "cd" | "pushd" => self.change_folder(arguments("").operands.first(), name == "pushd"),
            "popd" => self.change_folder(
                self.variables
                    .get("DIRSTACK")
                    .and_then(|it| it.last().cloned())
                    .as_ref(),
                false,
            ),
            "read" => {
                let files = if input.files.is_empty() {
                    vec![Word::unknown()]
                } else {
                    input.files.clone()
                };
                self.variables.extend(
                    arguments("-d -p -n -t")
                        .operands
                        .into_iter()
                        .map(|name| (name.text, files.clone())),
                );
            }
            "cp" | "mv" => self.transfer(&arguments("-t -S --target-directory"), name == "mv"),
            "install" => self.transfer(&arguments("-t -m -o -g"), false),
            "rm" | "unlink" => arguments("")
                .operands
                .iter()
                .for_each(|file| self.write(file, WriteKind::Remove, &[])),
            "touch" => {
                // It changes no content, so only a file that it creates is written.
                let paths = arguments("-d -t -r")
                    .operands
                    .iter()
                    .flat_map(|it| self.paths(it))
                    .collect::<Vec<_>>();
                paths
                    .into_iter()
                    .filter(|it| !it.exists())
                    .for_each(|it| self.write_path(it, WriteKind::Append(String::new()), &[]));
            }
            "dd" => {
                let file = |key: &str| {
                    rest.iter()
                        .find_map(|word| word.text.strip_prefix(key).map(Word::new))
                };
                let flow = file("if=").map_or(input.clone(), |source| self.read(&[source]));
                file("of=")
                    .inspect(|target| self.store(target, &Stream { text: None, ..flow }, false));
            }
            "patch" => self.patch(&arguments("-p -i -d -o -F -z -r"), input),
            "gh" => {
                self.effects.brings_from_git |= rest
                    .iter()
                    .any(|it| listed("checkout merge sync", &it.text))
            }
            "true" | ":" | "mkdir" | "set" => {}
            _ => {
                self.other_editor(name, rest, input);
                return self.interpreter(program, rest, input);
            }
        }
        Stream::of_text(String::new())
    }

    /// The output of a program that passes on parts of its files, or else of its input.
    pub(super) fn filter(&self, files: &[Word], input: &Stream) -> Stream {
        let mut flow = Stream {
            text: None,
            ..input.clone()
        };
        flow.sources.extend(self.read(files).sources);
        flow
    }

    fn change_folder(&mut self, target: Option<&Word>, remember: bool) {
        let here = vec![Word::new(self.cwd.to_string_lossy())];
        self.cwd = match target {
            Some(word) if word.text == "-" => self
                .variables
                .get("OLDPWD")
                .and_then(|it| it.first())
                .map(|it| PathBuf::from(&it.text)),
            Some(word) => self.paths(word).pop(),
            None => std::env::home_dir(),
        }
        .unwrap_or_else(|| self.cwd.join(UNKNOWN.to_string()));
        self.variables.insert(
            (if remember { "DIRSTACK" } else { "OLDPWD" }).to_owned(),
            here,
        );
    }

    /// `cp` and `mv`.
    pub(super) fn transfer(&mut self, arguments: &Arguments, moves: bool) {
        let (target, sources) = match (
            arguments.value("-t --target-directory"),
            arguments.operands.split_last(),
        ) {
            (Some(folder), _) => (folder, &arguments.operands[..]),
            (None, Some(split)) => split,
            (None, None) => return,
        };
        let sources: Vec<_> = sources.iter().flat_map(|word| self.paths(word)).collect();
        let Some(place) = self.paths(target).pop() else {
            return;
        };
        let into_folder = sources.len() > 1
            || target.text.ends_with('/')
            || arguments.has("-t")
            || place.is_dir();
        for source in sources {
            let its_content = source.to_string_lossy().ends_with("/.") || arguments.has("-T");
            let copy = if into_folder && !its_content {
                place.join(source.file_name().unwrap_or_default())
            } else {
                place.clone()
            };
            self.write_path(copy, WriteKind::Copy, std::slice::from_ref(&source));
            if moves {
                self.write_path(source, WriteKind::Remove, &[]);
            }
        }
    }

    fn find(&mut self, words: &[Word]) -> Stream {
        let folders: Vec<_> = words
            .iter()
            .take_while(|it| !it.text.starts_with(['-', '(', '!']))
            .map(|it| it.text.as_str())
            .collect();
        let is = |word: &Word, names| listed(names, &word.text);
        let tests = || words.iter().take_while(|it| !is(it, "-exec -execdir"));
        let mut names: Vec<_> = tests()
            .zip(tests().skip(1))
            .filter(|(test, _)| is(test, "-name -iname"))
            .map(|(_, it)| it.text.as_str())
            .collect();
        let negates_name = tests()
            .zip(tests().skip(1))
            .any(|(first, second)| is(first, "! -not") && is(second, "-name -iname"));
        if names.is_empty() || negates_name || tests().any(|it| is(it, "-prune")) {
            names = vec!["*"];
        }
        let folders = if folders.is_empty() {
            vec!["."]
        } else {
            folders
        };
        let files: Vec<_> = folders
            .iter()
            .flat_map(|folder| names.iter().map(|name| found_in(&self.cwd, folder, name)))
            .collect();
        for (at, word) in words.iter().enumerate() {
            if is(word, "-delete") {
                files
                    .iter()
                    .for_each(|file| self.write(file, WriteKind::Remove, &[]));
            } else if is(word, "-exec -execdir") {
                let command: Vec<_> = words[at + 1..]
                    .iter()
                    .take_while(|it| !is(it, "; +"))
                    .cloned()
                    .collect();
                self.command(&fill_in(&command, "{}", &files), &Stream::default());
            }
        }
        Stream {
            files,
            ..Stream::default()
        }
    }

    /// Programs that print the names of files, or lines of them.
    fn search(&mut self, name: &str, words: &[Word], input: &Stream) -> Stream {
        let arguments = Arguments::parse(
            words,
            if name == "ls" {
                ""
            } else {
                "-e -g -t -A -B -C -m --include --glob"
            },
            false,
        );
        let has_pattern = name != "ls" && !arguments.has("-e") || name == "fd";
        let places = arguments
            .operands
            .get(usize::from(has_pattern)..)
            .unwrap_or_default();
        let mut flow = self.filter(places, input);
        if places.is_empty() && !flow.files.is_empty() {
            return flow;
        }
        let here = [Word::new(".")];
        let included = arguments
            .value("--include")
            .map_or("*", |it| it.text.as_str());
        let file = |place: &Word| {
            if place.is_glob {
                place.clone()
            } else {
                found_in(&self.cwd, &place.text, included)
            }
        };
        flow.files = if places.is_empty() { &here } else { places }
            .iter()
            .map(file)
            .collect();
        flow
    }

    fn xargs(&mut self, words: &[Word], input: &Stream) -> Stream {
        let arguments = Arguments::parse(words, "-I -n -P -L -d -a -s -j -i?", true);
        let files = match &input.text {
            Some(text) => text.split_whitespace().map(Word::new).collect(),
            None if input.files.is_empty() => vec![Word::unknown()],
            None => input.files.clone(),
        };
        let mark = arguments.value("-I").map_or("{}", |it| it.text.as_str());
        let command = match arguments.operands.iter().any(|it| it.text.contains(mark)) {
            true => fill_in(&arguments.operands, mark, &files),
            false => [&arguments.operands[..], &files].concat(),
        };
        let output = if arguments.operands.is_empty() {
            Stream::default()
        } else {
            self.command(&command, &Stream::default())
        };
        Stream {
            text: None,
            ..output
        }
    }
}

/// The files that a search of `place`, which may be one file, can give.
fn found_in(cwd: &Path, place: &str, name: &str) -> Word {
    if cwd.join(place).is_file() {
        Word::new(place)
    } else {
        Word::somewhere_under(place, name)
    }
}

fn fill_in(command: &[Word], mark: &str, files: &[Word]) -> Vec<Word> {
    let mut filled = Vec::new();
    for word in command {
        if mark.is_empty() || !word.text.contains(mark) {
            filled.push(word.clone());
        } else if files.len() * word.text.matches(mark).count() > limits::WORD_VALUES {
            filled.push(Word::unknown());
        } else {
            filled.extend(files.iter().map(|file| Word {
                text: word.text.replace(mark, &file.text),
                ..*file
            }));
        }
    }
    filled
}

fn echo(words: &[Word]) -> String {
    let is_option = |word: &&Word| {
        word.text
            .strip_prefix('-')
            .is_some_and(|it| !it.is_empty() && it.chars().all(|c| "neE".contains(c)))
    };
    let options: String = words
        .iter()
        .take_while(is_option)
        .map(|word| word.text.as_str())
        .collect();
    let parts = words.iter().skip_while(is_option).map(|word| {
        if word.is_glob {
            format!("{}{UNKNOWN}", word.text)
        } else {
            word.text.clone()
        }
    });
    let text = parts.collect::<Vec<_>>().join(" ");
    // Whether a plain `echo` reads escapes depends on the shell.
    let text = if options.contains('e') {
        unescape(&text)
    } else {
        text.replace("\\n", &format!("\\n{UNKNOWN}"))
    };
    if options.contains('n') {
        text
    } else {
        text + "\n"
    }
}

fn printf(words: &[Word]) -> String {
    let mut words = words
        .iter()
        .skip_while(|word| word.text == "--")
        .map(|word| word.text.as_str());
    let format = unescape(words.next().unwrap_or_default());
    let (mut values, mut text) = (words.peekable(), String::new());
    loop {
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            match (c == '%').then(|| chars.next()).flatten() {
                None | Some('%') => text.push(c),
                Some('s' | 'd') => text.push_str(values.next().unwrap_or_default()),
                Some(_) => text.extend(values.next().unwrap_or_default().chars().chain([UNKNOWN])),
            }
        }
        if values.peek().is_none()
            || !format.replace("%%", "").trim_end_matches('%').contains('%')
            || text.len() > limits::COMMAND_BYTES
        {
            return text;
        }
    }
}
