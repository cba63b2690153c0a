//! Scripts that the turn wrote, inline or in a file, and the files that they name.

use super::commands::Arguments;
use super::words::{UNKNOWN, Word};
use super::{Shell, Stream, Unlisted, WriteKind, editors};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::{listed, mentions};
use crate::lang::{Language, Region, SHELL, Source};

struct Interpreter {
    programs: &'static str,
    /// The name of a file in its language.
    script: &'static str,
    /// The options that carry code.
    inline: &'static str,
    /// The other options that take a value.
    valued: &'static str,
}

const INTERPRETERS: &[Interpreter] = &[
    Interpreter {
        programs: "sh bash zsh dash source .",
        script: "a.sh",
        inline: "-c",
        valued: "-o",
    },
    Interpreter {
        programs: "python pypy",
        script: "a.py",
        inline: "-c",
        valued: "-m -W -X",
    },
    Interpreter {
        programs: "node nodejs bun deno tsx ts-node",
        script: "a.js",
        inline: "-e -p --eval --print",
        valued: "-r --require --import",
    },
    Interpreter {
        programs: "ruby",
        script: "a.rb",
        inline: "-e",
        valued: "-r -I -i?",
    },
    Interpreter {
        programs: "perl",
        script: "a.pl",
        inline: "-e -E",
        valued: "-M -I -i?",
    },
    Interpreter {
        programs: "php",
        script: "a.php",
        inline: "-r",
        valued: "-d",
    },
];

/// The cheap test: every call that writes a file holds one of these.
const HINTS: &[&str] = &[
    "open", "rite", "shutil", "remove", "unlink", "rename", "replace", "inplace", "File", "rm",
    "file_put", "Sync",
];

impl Shell<'_> {
    pub(super) fn interpreter(&mut self, program: &Word, words: &[Word], input: &Stream) -> Stream {
        let name = path::name(&program.text);
        if name == "eval" {
            return self.run_text(
                &words
                    .iter()
                    .map(|it| it.text.as_str())
                    .collect::<Vec<_>>()
                    .join(" "),
            );
        }
        let unversioned = if name == "." {
            name
        } else {
            name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
        };
        let Some(&Interpreter {
            script,
            inline,
            valued,
            ..
        }) = INTERPRETERS
            .iter()
            .find(|known| listed(known.programs, unversioned))
        else {
            if program.text.contains('/') {
                self.script_file(program, None, words);
            }
            return Stream::default();
        };
        let language = Language::of(script, "");
        let arguments = Arguments::parse(
            words,
            &format!("{inline} {valued}"),
            !listed("perl ruby", name),
        );
        let code: Vec<_> = arguments
            .values(inline)
            .map(|it| it.text.as_str())
            .collect();
        let operands = match &arguments.operands[..] {
            [first, rest @ ..] if listed("bun deno", name) && first.text == "run" => rest,
            all => all,
        };
        match (
            operands.split_first(),
            arguments.value("-i").filter(|_| listed("perl ruby", name)),
        ) {
            _ if arguments.has("-m --check") || language == &SHELL && arguments.has("-n") => {}
            (_, Some(suffix)) => {
                let files = operands
                    .get(usize::from(code.is_empty())..)
                    .unwrap_or_default();
                self.edit_in_place(
                    files,
                    WriteKind::Edit(editors::without_patterns(&code.join("\n"))),
                    &suffix.text,
                );
            }
            // After `sh -c CODE`, the first operand is `$0`.
            (Some((_, rest)), _) if !code.is_empty() && language == &SHELL => {
                self.script(&code.join("\n"), language, rest)
            }
            _ if !code.is_empty() => self.script(&code.join("\n"), language, operands),
            (Some((file, rest)), _) if file.text != "-" && !arguments.has("-s") => {
                self.script_file(file, Some(language), rest)
            }
            _ => {
                let operands: Vec<_> = operands
                    .iter()
                    .filter(|it| it.text != "-")
                    .cloned()
                    .collect();
                input
                    .text
                    .iter()
                    .for_each(|code| self.script(code, language, &operands));
            }
        }
        Stream {
            sources: input.sources.clone(),
            is_imported: input.is_imported && input.text.is_none(),
            ..Stream::default()
        }
    }

    fn script_file(
        &mut self,
        file: &Word,
        language: Option<&'static Language>,
        arguments: &[Word],
    ) {
        let path = self.cwd.join(&file.text);
        let inline = self.spelled_out(&path);
        let Some(code) = inline.clone().or_else(|| (self.scripts)(&path)) else {
            return;
        };
        if inline.is_none() {
            self.effects.scripts.push(code.clone());
        }
        self.script(
            &code,
            language.unwrap_or_else(|| Language::of(&file.text, &code)),
            arguments,
        );
    }

    fn script(&mut self, code: &str, language: &'static Language, arguments: &[Word]) {
        if language == &SHELL {
            let positional = (1..)
                .map(|number: u32| number.to_string())
                .zip(arguments.iter().map(|it| vec![it.clone()]));
            self.variables
                .extend(positional.chain([("@".to_owned(), arguments.to_vec())]));
            self.subshell(|shell| shell.run_text(code));
        } else if mentions(code, HINTS) {
            self.program_text(
                &Source::in_language("", language, code.to_owned()),
                arguments,
            );
        }
    }

    /// A program that writes files at all is taken to write those that it names.
    fn program_text(&mut self, program: &Source, arguments: &[Word]) {
        let code = program.text.as_str();
        let writing = re!(
            r#"(?x) \b(open|fopen) \s*\( [^\n]{0,200}? ["'] (?:[wax][bt]?\+?|r[bt]?\+b?) ["'] | \b(open)\b [^;\n]{0,40} ["']\+?>
            | \b(write_text|write_bytes|unlink|file_put_contents|createWriteStream|writeTextFile\w*|writeFile\w*|appendFile\w*
                |copyFile\w*|unlinkSync|renameSync|rmSync|cpSync|inplace) \s*[(=]\s*[^F\s]
            | \b(shutil)\.(?:copy|move|rmtree) | \b(os)\.(?:remove|rename|replace)\( | \b(fs)\.(?:promises\.)?(?:rm|rename|cp)\(
            | \b(Bun|File|IO)\.(?:write|binwrite|delete|rename) | \b(FileUtils)\.(?:cp|mv|rm) | \)\.(rename)\( | \b(nbformat)\.write"#
        );
        let in_code = |(at, _): (usize, &str)| {
            let line = program.line_at(at);
            program.region(line, at - program.line_range(line).start) == Region::Code
        };
        if !writing.all(code).any(in_code) {
            return;
        }
        let literals = re!(r#"["'`]>{0,2} ?([^"'`\n<>|*{}]{1,240})["'`]"#);
        let (mut named, mut sources) = (Vec::new(), Vec::new());
        // A closing quote also opens a false literal, so each quote is tried as an opening.
        for (at, _) in code.match_indices(['"', '\'', '`']) {
            let Some((0..=4, name)) = literals
                .all(&code[at..code.floor_char_boundary(at + 250)])
                .next()
            else {
                continue;
            };
            let path = self.cwd.join(name);
            if name.contains(UNKNOWN)
                || !(re!(r"^[\w@./~ -]*[\w]\.[A-Za-z]\w{0,9}$|^\.[a-z]{5,}$").is_match(name)
                    || path.is_file())
            {
                continue;
            }
            let (before, after) = (
                &code[..at],
                code.get(at + name.len() + 2..).unwrap_or_default(),
            );
            let only_read = before.ends_with("open(")
                && re!(r#"^(?:\)|, ?["']rb?["']|, ?encoding)"#).is_match(after)
                || ["readFileSync(", "readFile(", "File.read(", "require("]
                    .iter()
                    .any(|call| before.ends_with(call))
                || after.starts_with(").read_");
            if only_read { &mut sources } else { &mut named }.push(path);
        }
        named.extend(
            arguments
                .iter()
                .filter(|it| !it.text.starts_with('-'))
                .flat_map(|it| self.paths(it))
                .filter(|it| !it.is_dir()),
        );
        named.sort();
        named.dedup();
        let computes_paths = named.is_empty()
            || re!(r#"glob|\.walk\(|listdir|iterdir|scandir|readdir|path\.join\(|File\.join\(|chdir|[\w)] ?/ ?f?["'\w]+[\w.]*["']|(?:open|Path)\((?:f["']|\w+ ?\+)|Sync\(`"#).is_match(code);
        for path in named {
            self.write_path(path, WriteKind::Edit(code.to_owned()), &sources);
        }
        if computes_paths && self.cwd.is_dir() {
            let removes = mentions(
                code,
                &["remove(", "unlink", "rename", "rmSync", "rmtree", "move("],
            );
            self.effects.unlisted.push(Unlisted {
                under: self.cwd.clone(),
                names: Vec::new(),
                removes,
            });
        }
    }
}
