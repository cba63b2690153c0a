//! Words after quoting, variables, braces and globs, as far as they can be known beforehand.

use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::{Shell, Unlisted, Write, WriteKind};
use crate::base::ascii::re;
use crate::base::limits;
use crate::lang::tree;

/// Stands for the part of a word that only running the command would give.
pub const UNKNOWN: char = '\u{1}';

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    pub text: String,
    /// It has a wildcard outside quotes.
    pub is_glob: bool,
}

impl Word {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_glob: false,
        }
    }

    pub fn unknown() -> Self {
        Self::new(UNKNOWN)
    }

    /// Any file below `folder` whose name matches the glob `name`.
    pub fn somewhere_under(folder: &str, name: &str) -> Self {
        Self::new(format!("{folder}/{UNKNOWN}/{name}"))
    }
}

impl Shell<'_> {
    /// Each value that a word can take.
    pub(super) fn values(&mut self, node: Node, code: &str) -> Vec<Word> {
        self.nested(|shell| shell.evaluate(node, code))
            .unwrap_or_else(|| vec![Word::unknown()])
    }

    fn evaluate(&mut self, node: Node, code: &str) -> Vec<Word> {
        let text = tree::text(node, code);
        match node.kind() {
            "raw_string" => vec![Word::new(inside(text, 1))],
            "ansi_c_string" => vec![Word::new(unescape(inside(text, 2)))],
            "string" => {
                let range = node.start_byte() + 1..node.end_byte().saturating_sub(1);
                self.interpolate(node, range, code, "$`\"\\")
            }
            "simple_expansion" | "expansion" => {
                self.variable(text.trim_matches(['$', '{', '}', ' ']))
            }
            "command_substitution" => {
                let output =
                    self.subshell(|shell| shell.run_children(node, code, &Default::default()));
                match output.text {
                    Some(text) => vec![Word::new(text.trim_end_matches('\n'))],
                    None if output.files.is_empty() => vec![Word::unknown()],
                    None => output.files,
                }
            }
            "process_substitution" => {
                self.subshell(|shell| shell.run_children(node, code, &Default::default()));
                vec![Word::new("/dev/fd/63")]
            }
            "command_name" | "concatenation" => {
                let parts = tree::children(node)
                    .into_iter()
                    .map(|part| self.values(part, code));
                let joined = parts
                    .collect::<Vec<_>>()
                    .into_iter()
                    .reduce(join)
                    .unwrap_or_default();
                let has_braces = tree::children(node)
                    .iter()
                    .any(|part| tree::text(*part, code) == "{");
                joined
                    .into_iter()
                    .flat_map(|word| {
                        if has_braces {
                            expand_braces(word)
                        } else {
                            vec![word]
                        }
                    })
                    .collect()
            }
            "array" => tree::children(node)
                .into_iter()
                .flat_map(|item| self.values(item, code))
                .collect(),
            "arithmetic_expansion" | "brace_expression" => vec![Word::unknown()],
            _ => {
                let home = text
                    .strip_prefix('~')
                    .filter(|rest| rest.is_empty() || rest.starts_with('/'));
                let home = home
                    .and_then(|rest| Some(format!("{}{rest}", std::env::home_dir()?.display())));
                let text = home.unwrap_or_else(|| strip_backslashes(text, None));
                vec![Word {
                    is_glob: text.contains(['*', '?', '[']),
                    text,
                }]
            }
        }
    }

    /// The text in `range` with the expansions among the children of `node` filled in.
    pub(super) fn interpolate(
        &mut self,
        node: Node,
        range: std::ops::Range<usize>,
        code: &str,
        escapable: &str,
    ) -> Vec<Word> {
        let literal = |from: usize, to: usize| {
            vec![Word::new(strip_backslashes(
                code.get(from..to).unwrap_or_default(),
                Some(escapable),
            ))]
        };
        let (mut words, mut read) = (vec![Word::default()], range.start);
        for child in tree::children(node)
            .into_iter()
            .filter(|child| !child.kind().ends_with("_content"))
        {
            // The parser counts the spaces before an expansion as part of it.
            let start = child.end_byte() - tree::text(child, code).trim_start().len();
            words = join(join(words, literal(read, start)), self.values(child, code));
            read = child.end_byte();
        }
        join(words, literal(read, range.end))
    }

    fn variable(&self, name: &str) -> Vec<Word> {
        let name = name.trim_end_matches("[@]");
        if let Some(values) = self.variables.get(name) {
            return values.clone();
        }
        // The hook shares the client's environment, where only a path is of any use.
        let inherited = match name {
            "PWD" => Some(self.cwd.clone()),
            "TMPDIR" | "TMPDIR:-/tmp" => Some(std::env::temp_dir()),
            _ if name.is_empty() || name.contains(['=', '\0']) => None,
            _ => std::env::var_os(name)
                .map(PathBuf::from)
                .filter(|it| it.is_absolute() && it.is_dir()),
        };
        vec![inherited.map_or_else(Word::unknown, |path| Word::new(path.to_string_lossy()))]
    }

    /// The paths that a word names. A part that is unknown stays marked.
    pub(super) fn paths(&self, word: &Word) -> Vec<PathBuf> {
        let path = self.cwd.join(&word.text);
        let mut found = Vec::new();
        if word.is_glob && is_known(&path) {
            let folder = glob::Pattern::escape(&self.cwd.to_string_lossy());
            // Without `globstar`, which is off by default, two stars are one.
            let pattern = Path::new(&folder).join(word.text.replace("**", "*"));
            let options = glob::MatchOptions {
                require_literal_leading_dot: false,
                ..glob::MatchOptions::new()
            };
            let matches = glob::glob_with(&pattern.to_string_lossy(), options)
                .into_iter()
                .flatten()
                .flatten();
            let wants_hidden = word
                .text
                .rsplit('/')
                .next()
                .is_some_and(|name| name.starts_with('.'));
            let is_hidden = |path: &PathBuf| {
                path.file_name()
                    .is_some_and(|it| it.as_encoded_bytes().starts_with(b"."))
            };
            found.extend(
                matches
                    .filter(|path| wants_hidden || !is_hidden(path))
                    .take(limits::SNAPSHOT_FILES + 1),
            );
        }
        if found.is_empty() { vec![path] } else { found }
    }

    pub(super) fn write(&mut self, word: &Word, kind: WriteKind, sources: &[PathBuf]) {
        if !word.text.is_empty() && word.text != "-" {
            self.paths(word)
                .into_iter()
                .for_each(|path| self.write_path(path, kind.clone(), sources));
        }
    }

    pub(super) fn write_path(&mut self, path: PathBuf, kind: WriteKind, sources: &[PathBuf]) {
        if path.starts_with("/dev") && !path.starts_with("/dev/shm") || path.starts_with("/proc") {
            return;
        }
        if is_known(&path) {
            let sources = sources
                .iter()
                .filter(|source| is_known(source) && **source != path)
                .cloned()
                .collect();
            return self.effects.writes.push(Write {
                path,
                kind,
                sources,
            });
        }
        let under = path
            .ancestors()
            .find(|it| is_known(it))
            .unwrap_or(&self.cwd)
            .to_owned();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name
            .split([UNKNOWN, '*'])
            .collect::<Vec<_>>()
            .join("*")
            .replace("**", "*");
        // What a removal names may be a folder, whose files have other names.
        let removes = kind == WriteKind::Remove;
        let names = if name == "*" || removes && !name.contains('.') {
            Vec::new()
        } else {
            vec![name]
        };
        self.effects.unlisted.push(Unlisted {
            under,
            names,
            removes,
        });
    }
}

fn is_known(path: &Path) -> bool {
    !path
        .as_os_str()
        .as_encoded_bytes()
        .contains(&(UNKNOWN as u8))
}

/// The text between a quote that opens with `opening` bytes and the one that closes it.
fn inside(text: &str, opening: usize) -> &str {
    text.get(opening..text.len().saturating_sub(1))
        .unwrap_or_default()
}

fn join(heads: Vec<Word>, tails: Vec<Word>) -> Vec<Word> {
    let bytes = |words: &[Word]| words.iter().map(|word| word.text.len()).sum::<usize>();
    let size = bytes(&heads) * tails.len() + bytes(&tails) * heads.len();
    if heads.len() * tails.len() > limits::WORD_VALUES || size > limits::COMMAND_BYTES {
        return vec![Word::unknown()];
    }
    let pairs = heads
        .iter()
        .flat_map(|head| tails.iter().map(move |tail| (head, tail)));
    pairs
        .map(|(head, tail)| Word {
            text: head.text.clone() + &tail.text,
            is_glob: head.is_glob || tail.is_glob,
        })
        .collect()
}

/// Expands the first `{a,b}` and then the others in the rest of the word.
fn expand_braces(word: Word) -> Vec<Word> {
    let part = |text: &str| Word {
        text: text.to_owned(),
        is_glob: word.is_glob,
    };
    let (mut words, mut read) = (vec![part("")], 0);
    for (at, group) in re!(r"\{[^{}]*,[^{}]*\}").all(&word.text) {
        let choices = inside(group, 1).split(',').map(part).collect();
        words = join(join(words, vec![part(&word.text[read..at])]), choices);
        read = at + group.len();
    }
    join(words, vec![part(&word.text[read..])])
}

/// Removes each backslash that quotes one of `escapable`, or any character when that is `None`.
fn strip_backslashes(text: &str, escapable: Option<&str>) -> String {
    let (mut plain, mut chars) = (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        match chars.next_if(|&next| {
            c == '\\' && (next == '\n' || escapable.is_none_or(|it| it.contains(next)))
        }) {
            Some('\n') => {}
            quoted => plain.push(quoted.unwrap_or(c)),
        }
    }
    plain
}

/// Reads the escapes of `printf`, `echo -e` and `$'...'`. The rarer ones make the text unknown.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut chars) = (String::new(), text.chars());
    while let Some(c) = chars.next() {
        plain.push(match (c, (c == '\\').then(|| chars.next()).flatten()) {
            (_, None) => c,
            (_, Some('n')) => '\n',
            (_, Some('t')) => '\t',
            (_, Some('r')) => '\r',
            (_, Some(quoted @ ('\\' | '\'' | '"'))) => quoted,
            _ => UNKNOWN,
        });
    }
    plain
}
