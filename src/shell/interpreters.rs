//! Programs that run a script, and where they take it from. Only a script that the turn wrote,
//! inline or in a file, is followed.

use super::arguments::Arguments;
use super::words::Word;
use super::{Shell, Stream};
use crate::base::text::listed;
use crate::lang::{Language, SHELL};

struct Interpreter {
    programs: &'static str,
    /// A sample file name, from which the script's language is found.
    script: &'static str,
    /// The options that carry code.
    inline: &'static str,
    /// The other options that take a value.
    valued: &'static str,
}

const fn interpreter(
    programs: &'static str,
    script: &'static str,
    inline: &'static str,
    valued: &'static str,
) -> Interpreter {
    Interpreter {
        programs,
        script,
        inline,
        valued,
    }
}

const NODES: &str = "node nodejs bun deno tsx ts-node";
const INTERPRETERS: &[Interpreter] = &[
    interpreter("sh bash zsh dash source .", "a.sh", "-c", "-o"),
    interpreter("python pypy py", "a.py", "-c", "-m -W -X"),
    interpreter(
        NODES,
        "a.js",
        "-e -p --eval --print",
        "-r --require --import",
    ),
    interpreter("ruby", "a.rb", "-e", "-r -I -i?"),
    interpreter("perl", "a.pl", "-e -E", "-M -I -i?"),
    interpreter("php", "a.php", "-r", "-d"),
];

impl Shell<'_> {
    /// Follows an interpreter and returns what it prints. Returns `None` if its script is not
    /// known.
    pub(super) fn interpreter(
        &mut self,
        program: &Word,
        words: &[Word],
        input: &Stream,
    ) -> Option<Stream> {
        let name = program.program_name();
        if name == "eval" {
            return Some(self.run_text(&Word::joined(words, " "), input));
        }
        if listed("pwsh powershell", name) {
            let mut parts = words.split(|word| listed("-c -command", &word.text.to_lowercase()));
            self.run_powershell(&Word::joined(parts.nth(1)?, " "));
            return Some(Stream::default());
        }
        let unversioned = name.trim_end_matches(|letter: char| "0123456789.".contains(letter));
        let is_named = |known: &&Interpreter| {
            listed(known.programs, name) || listed(known.programs, unversioned)
        };
        match INTERPRETERS.iter().find(is_named) {
            Some(known) => self.interpret(known, name, words, input),
            // A name without a slash is a program on the PATH, and not a script of the turn's.
            None if !program.text.contains('/') => None,
            None => {
                let code = self.script_file(program)?;
                self.set("0", vec![program.clone()]);
                Some(self.script(&code, Language::of(&program.text, &code), words, input))
            }
        }
    }

    fn interpret(
        &mut self,
        interpreter: &Interpreter,
        name: &str,
        words: &[Word],
        input: &Stream,
    ) -> Option<Stream> {
        let language = Language::of(interpreter.script, "");
        let valued = format!("{} {}", interpreter.inline, interpreter.valued);
        let mut arguments = Arguments::leading(words, &valued);
        if listed("perl ruby", name) && arguments.has("-i -p -n") {
            let arguments = Arguments::of(words, &valued);
            let (script, files) = arguments.script_and_files(interpreter.inline, "");
            return Some(self.substitute(&script, files, arguments.value("-i"), input));
        }
        if arguments.has("-m --check") || language == &SHELL && arguments.has("-n") {
            return None;
        }
        let starts_with = |text| {
            arguments
                .operands
                .first()
                .is_some_and(|word| word.text == text)
        };
        let reads_input = starts_with("-") || arguments.has("-s") || arguments.operands.is_empty();
        if listed("bun deno", name) && starts_with("run") || starts_with("-") {
            arguments.operands.remove(0);
        }
        let (code, skipped) = if arguments.has(interpreter.inline) {
            // After `sh -c CODE`, the first operand is `$0`.
            let code = Word::joined(arguments.values(interpreter.inline), "\n");
            (code, usize::from(language == &SHELL))
        } else if reads_input {
            (input.is_exact.then(|| input.text.clone())?, 0)
        } else {
            (self.script_file(arguments.operands.first()?)?, 1)
        };
        self.set("0", Vec::from_iter(arguments.operands.first().cloned()));
        Some(self.script(&code, language, arguments.operands_after(skipped), input))
    }

    pub(super) fn script_file(&self, file: &Word) -> Option<String> {
        let path = self.paths(file).into_iter().next()?;
        match self.contents.get(&path) {
            Some(content) if content.is_exact => Some(content.text.clone()),
            // This command has edited the script, so use the words of both versions.
            Some(content) => Some(self.earlier.script(&path)? + &content.text),
            None => self.earlier.script(&path),
        }
    }

    fn script(
        &mut self,
        code: &str,
        language: &'static Language,
        arguments: &[Word],
        input: &Stream,
    ) -> Stream {
        if language == &SHELL {
            self.set_arguments(arguments);
            return self.subshell(|shell| shell.run_text(code, input));
        }
        self.nested(|shell| shell.program_text(code, language, arguments, input));
        self.has_run_others = true;
        // If the script processes git's output, only the script's own words are the agent's.
        let own_words = if input.is_from_git { code } else { "" };
        input.clone().filtered(own_words).transformed()
    }
}
