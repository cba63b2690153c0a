//! Programs that edit files in place.

use super::commands::Arguments;
use super::words::{UNKNOWN, Word};
use super::{Shell, Stream, WriteKind};
use crate::base::ascii::re;
use crate::base::disk;
use crate::base::text::{decode, listed};

/// Each with the options that make it write, if it needs any; those that take a value; and how
/// many operands come before its files.
const IN_PLACE: &[(&str, &str, &str, usize)] = &[
    ("sd", "", "-f -n", 2),
    ("yq", "-i --inplace --in-place", "-o -p -I", 1),
    ("truncate", "", "-s --size", 0),
    ("dos2unix unix2dos", "", "", 0),
    ("ed ex", "", "-c -p", 0),
];

impl Shell<'_> {
    pub(super) fn edit_in_place(&mut self, files: &[Word], kind: WriteKind, backup_suffix: &str) {
        for path in files
            .iter()
            .filter(|it| !it.text.is_empty())
            .flat_map(|it| self.paths(it))
            .collect::<Vec<_>>()
        {
            if !backup_suffix.is_empty() {
                let mut backup = path.clone().into_os_string();
                backup.push(backup_suffix);
                self.write_path(backup.into(), WriteKind::Copy, std::slice::from_ref(&path));
            }
            self.write_path(path, kind.clone(), &[]);
        }
    }

    pub(super) fn sed(&mut self, words: &[Word], input: &Stream) -> Stream {
        let mut arguments = Arguments::parse(words, "-e -f -i? --expression --file", false);
        let mut suffix = arguments.value("-i --in-place").map(|it| it.text.clone());
        // BSD sed takes the suffix as a word of its own.
        if let (Some(suffix), [first, _, ..]) = (&mut suffix, &arguments.operands[..])
            && (first.text.is_empty()
                || re!(r"^\.\w+$").is_match(&first.text) && !self.cwd.join(&first.text).exists())
        {
            *suffix = arguments.operands.remove(0).text;
        }
        let mut scripts: Vec<_> = arguments.values("-e --expression").cloned().collect();
        let mut files = &arguments.operands[..];
        if !arguments.has("-e -f --expression --file")
            && let Some((script, rest)) = files.split_first()
        {
            scripts.push(script.clone());
            files = rest;
        }
        if let Some(suffix) = suffix {
            let inserts: String = scripts
                .iter()
                .map(|script| without_patterns(&script.text) + "\n")
                .collect();
            // sed can also insert a file, a command's output, or characters given by number.
            let is_open = arguments.has("-f --file")
                || inserts.contains(UNKNOWN)
                || re!(r"(?m)(?:^|[;{\d$])\s*[rRey][ /]|\\[xdoULG]|/g?e$").is_match(&inserts);
            self.edit_in_place(
                files,
                if is_open {
                    WriteKind::Edit(inserts)
                } else {
                    WriteKind::Substitute(inserts)
                },
                &suffix,
            );
            return Stream::default();
        }
        self.filter(files, input)
    }

    pub(super) fn awk(&mut self, words: &[Word], input: &Stream) -> Stream {
        let arguments = Arguments::parse(words, "-v -F -f -i", false);
        let files = arguments
            .operands
            .get(usize::from(!arguments.has("-f"))..)
            .unwrap_or_default();
        if arguments.value("-i").is_some_and(|it| it.text == "inplace") {
            self.edit_in_place(files, WriteKind::Edit(String::new()), "");
        }
        self.filter(files, input)
    }

    pub(super) fn other_editor(&mut self, name: &str, words: &[Word], input: &Stream) {
        let Some((_, needs, valued, skipped)) = IN_PLACE.iter().find(|row| listed(row.0, name))
        else {
            return;
        };
        let arguments = Arguments::parse(words, valued, false);
        if (needs.is_empty() || arguments.has(needs))
            && !arguments.has("--preview --info --help --version")
        {
            let files = arguments.operands.get(*skipped..).unwrap_or_default();
            self.edit_in_place(
                files,
                WriteKind::Edit(input.text.clone().unwrap_or_default()),
                "",
            );
        }
    }

    /// `patch` and `git apply`.
    pub(super) fn patch(&mut self, arguments: &Arguments, input: &Stream) {
        if arguments.has("--dry-run --check --stat --numstat --summary --cached --help --version") {
            return;
        }
        let flow = match arguments.value("-i --input") {
            Some(file) => self.read(std::slice::from_ref(file)),
            None => input.clone(),
        };
        if flow.is_imported {
            self.effects.brings_from_git = true;
            return;
        }
        let on_disk = || {
            flow.sources
                .iter()
                .map(|file| Some(decode(disk::read(file).bytes()?).into_owned()))
                .collect()
        };
        let text: Option<String> = flow
            .text
            .clone()
            .or_else(on_disk)
            .filter(|text| !text.is_empty());
        let added = text
            .iter()
            .flat_map(|text| text.lines())
            .filter_map(|line| line.strip_prefix('+'));
        let kind = WriteKind::Edit(added.flat_map(|line| [line, "\n"]).collect());
        if let Some(file) = arguments.value("-o").or(arguments.operands.first()) {
            return self.write(file, kind, &[]);
        }
        let Some(text) = text else {
            return self.write(&Word::unknown(), kind, &[]);
        };
        let folder = self.cwd.join(
            arguments
                .value("-d --directory")
                .map_or("", |it| it.text.as_str()),
        );
        let names =
            re!(r"(?m)^--- ([^\t\r\n]+).*\n\+\+\+ |^rename (?:from|to) ([^\r\n]+)").all(&text);
        let names = names.chain(re!(r"(?m)^\+\+\+ ([^\t\r\n]+).*\n@@").all(&text));
        let strip = arguments
            .value("-p")
            .and_then(|it| it.text.parse::<usize>().ok());
        for (at, name) in names.filter(|(_, name)| *name != "/dev/null") {
            let has_prefix = name.starts_with("a/") || name.starts_with("b/");
            let strip = if text[..at].ends_with("from ") || text[..at].ends_with("to ") {
                0
            } else {
                strip.unwrap_or(usize::from(has_prefix))
            };
            let name = name.splitn(strip.min(64) + 1, '/').last().unwrap_or(name);
            self.write_path(folder.join(name), kind.clone(), &[]);
        }
    }
}

/// A sed or Perl script without the text that it only looks for.
pub fn without_patterns(script: &str) -> String {
    let mut kept = script.to_owned();
    let patterns = re!(
        r"(?m)(?:^|[;{,\s\d$])s?(/(?:[^/\\\n]|\\.)*/|\|(?:[^|\\\n]|\\.)*\||#(?:[^#\\\n]|\\.)*#)"
    );
    for (at, pattern) in patterns.all(script).collect::<Vec<_>>().into_iter().rev() {
        kept.replace_range(at..at + pattern.len(), "\n");
    }
    kept
}
