//! Programs that list files, and those that run a command on each file of a list.

use super::arguments::Arguments;
use super::words::{UNKNOWN, Word};
use super::{Shell, Stream};
use crate::base::limits;
use crate::base::text::listed;

const PLACEHOLDER: &str = "{}";
const SEARCH_OPTIONS: &str = "-e -f -g -t -A -B -C -m --include --exclude --exclude-dir --glob";

impl Shell<'_> {
    pub(super) fn find(&mut self, words: &[Word]) -> Stream {
        let is = |word: &Word, names| listed(names, &word.text);
        let is_action = |word: &Word| is(word, "-exec -execdir");
        let tests = words.split(is_action).next().unwrap_or_default();
        let mut names = Vec::new();
        for pair in tests.windows(2).filter(|pair| is(&pair[0], "-name -iname")) {
            names.push(pair[1].text.as_str());
        }
        let excludes_names = tests.iter().any(|word| is(word, "-prune"))
            || tests
                .windows(2)
                .any(|pair| is(&pair[0], "! -not") && is(&pair[1], "-name -iname"));
        if excludes_names {
            names.clear();
        }
        let mut folders = tests.split(|word| word.text.starts_with(['-', '(', '!']));
        let folders = folders.next().unwrap_or_default();
        let files = self.found_in(folders, &names);

        if words.iter().any(|word| is(word, "-delete")) {
            self.remove(&files);
        }
        let mut output = Stream::listing(files.clone());
        for action in words.split(is_action).skip(1) {
            let mut parts = action.split(|word| is(word, "; +"));
            output.append(self.for_each(parts.next().unwrap_or_default(), PLACEHOLDER, &files));
        }
        output
    }

    /// Programs that print the names of files, or lines of them.
    pub(super) fn search(&mut self, name: &str, words: &[Word], input: &Stream) -> Stream {
        if name == "ls" {
            return Stream::listing(self.found_in(&Arguments::of(words, "").operands, &[]));
        }
        let arguments = Arguments::of(words, SEARCH_OPTIONS);
        let (pattern, places) = arguments.script_and_files("-e", "-f");
        self.seek(&pattern);
        if places.is_empty() && !input.files.is_empty() {
            return input.clone().filtered("");
        }
        let included = arguments.values("--include");
        let names: Vec<_> = included.map(|glob| glob.text.as_str()).collect();
        Stream {
            files: self.found_in(places, &names),
            ..self.input_of(places, input).filtered("")
        }
    }

    /// The files that a search of `places` can give, each of which may itself be a file.
    pub(super) fn found_in(&mut self, places: &[Word], names: &[&str]) -> Vec<Word> {
        let here = [Word::new(".")];
        let mut files = Vec::new();
        self.seek(&format!(
            "{} {}",
            Word::joined(places, " "),
            names.join(" ")
        ));
        for place in self.with_globs_expanded(if places.is_empty() { &here } else { places }) {
            let path = self.cwd.join(&place.text);
            if path.is_file() || !super::files::is_known(&path) {
                // The search may not select this file, so watch it without treating it as named.
                let name = crate::base::path::name(&place.text);
                let folder = path.parent().unwrap_or(&path).to_string_lossy();
                files.push(Word::somewhere_under(&folder, name));
                continue;
            }
            for name in if names.is_empty() { &["*"] } else { names } {
                files.push(Word::somewhere_under(&place.text, name));
            }
        }
        files.truncate(limits::WORD_VALUES);
        files
    }

    pub(super) fn xargs(&mut self, words: &[Word], input: &Stream) -> Stream {
        let arguments = Arguments::leading(words, "-I -n -P -L -d -a -s -j -i?");
        let list = self.input_of(&Vec::from_iter(arguments.value("-a").cloned()), input);
        let command = &arguments.operands;
        let files = match list.is_exact && arguments.has("-0 -d -I -i") {
            true => list
                .text
                .split_terminator(['\n', UNKNOWN])
                .map(Word::new)
                .collect(),
            false => list.as_words(),
        };
        let mark = arguments.value("-I").map_or(PLACEHOLDER, |mark| &mark.text);
        if command.is_empty() {
            input.clone().filtered("")
        } else if command.iter().any(|word| word.text.contains(mark)) {
            self.for_each(command, mark, &files)
        } else {
            let words = [command.as_slice(), &files].concat();
            self.command(&words, &Stream::empty()).filtered("")
        }
    }

    fn for_each(&mut self, command: &[Word], mark: &str, files: &[Word]) -> Stream {
        let mut output = Stream::empty();
        let marks = Word::joined(command, " ").matches(mark).count();
        for file in files {
            self.steps += marks * file.text.len() / limits::COMMAND_BYTES_PER_STEP;
            output.append(self.nested(|shell| {
                let filled = |word: &Word| Word::new(word.text.replace(mark, &file.text));
                let words: Vec<_> = command.iter().map(filled).collect();
                shell.command(&words, &Stream::empty())
            }));
        }
        output.filtered("")
    }
}
