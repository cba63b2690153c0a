//! The files that a script in another language writes. A call whose file is a literal, or a name
//! that is bound to one, writes that file. With any other, the script may write anywhere.

use super::words::{UNKNOWN, Word};
use super::{Shell, Stream, WriteExtent, WriteKind};
use crate::base::ascii::re;
use crate::base::limits;
use crate::base::text::{listed, mentions};
use crate::lang::{Language, Region, Source};

/// A prefilter: every call that writes a file contains one of these texts.
const HINTS: &[&str] = &[
    "open",
    "rite",
    "shutil",
    "remove",
    "unlink",
    "rename",
    "replace",
    "inplace",
    "File",
    "rm",
    "file_put",
    "Sync",
    "subprocess",
    "system",
];
/// The calls that take the file as their first argument, and those that are methods of its path.
const WRITES: &str = "writeFile writeFileSync appendFile appendFileSync createWriteStream \
    writeTextFile writeTextFileSync file_put_contents Bun.write File.write File.binwrite IO.write";
const WRITING_METHODS: &str = "write_text write_bytes";
const REMOVES: &str =
    "os.remove os.unlink shutil.rmtree unlinkSync rmSync fs.rm fs.unlink File.delete FileUtils.rm";
/// The calls that take a source and a destination.
const COPIES: &str = "shutil.copy shutil.copy2 shutil.copyfile shutil.copytree copyFile \
    copyFileSync cpSync fs.cp FileUtils.cp";
const MOVES: &str =
    "shutil.move os.rename os.replace renameSync fs.rename File.rename FileUtils.mv";

const RUNS: &str = "os.system subprocess.run subprocess.call subprocess.check_call execSync";

struct ScriptCall<'a> {
    /// What stands before the name's dot.
    receiver: &'a str,
    name: &'a str,
    arguments: Vec<&'a str>,
}

/// What a call does, with the expressions that give its files.
enum FileOperation<'a> {
    Write(&'a str),
    Remove(&'a str),
    Transfer(&'static str, [&'a str; 2]),
    /// The call runs a command, given as a shell line or as a list of words.
    Run(&'a str),
}

impl Shell<'_> {
    pub(super) fn program_text(
        &mut self,
        code: &str,
        language: &'static Language,
        arguments: &[Word],
        input: &Stream,
    ) {
        let code = &*self.with_own_modules(code);
        if !mentions(code, HINTS) {
            return;
        }
        self.steps += code.len() / limits::COMMAND_BYTES_PER_STEP;
        let source = Source::in_language("", language, code.to_owned());
        let operations = operations(&source);
        if operations.is_empty() {
            return;
        }
        let literals = literals(code);
        self.seek(&literals.join("\n"));
        let words = format!("{code}\n{}\n{}", Word::joined(arguments, " "), input.text);
        let mut words = Stream::exact(words);
        let mut mentioned: Vec<_> = literals.into_iter().map(Word::new).collect();
        mentioned.extend_from_slice(arguments);
        let mut mentioned = self.targets(&mentioned);
        mentioned.retain(|file| file.is_file());
        mentioned.sort();
        mentioned.dedup();

        let mut computes_paths = false;
        for operation in operations {
            computes_paths |= self.follow_operation(operation, code, &mut words).is_none();
        }
        if computes_paths {
            self.watch_everything(&words.text);
            // Also snapshot the files that the script mentions. They may be outside the project, or
            // be reviewed without a snapshot.
            let first = self.effects.writes.len();
            for file in mentioned {
                self.write(file, WriteKind::Edit(code.into()), &words);
            }
            self.narrow(first, WriteExtent::Spelled, WriteExtent::Possible);
            self.narrow(first, WriteExtent::Open, WriteExtent::Possible);
        }
    }

    /// `code`, preceded by the text of the modules that it loads and that the turn has written.
    fn with_own_modules(&self, code: &str) -> String {
        let named: Vec<_> = literals(code)
            .into_iter()
            .filter(|text| text.contains('/'))
            .map(|text| self.cwd.join(text))
            .collect();
        let loads_by_path = mentions(code, &["exec(", "require(", " from '", " from \""]);
        let mut files = if loads_by_path {
            named.clone()
        } else {
            Vec::new()
        };
        let folders = [named, vec![self.cwd.clone(), std::env::temp_dir()]].concat();
        for statement in code
            .split(['\n', ';'])
            .filter(|line| line.contains("import "))
            .take(limits::WORD_VALUES)
        {
            let module = statement.split_whitespace().nth(1).unwrap_or_default();
            files.extend(
                folders
                    .iter()
                    .take(limits::WORD_VALUES)
                    .map(|folder| folder.join(format!("{module}.py"))),
            );
        }
        files.retain(|file| file.is_file() || self.contents.contains_key(file));
        files.sort();
        files.dedup();
        files.retain(|file| Language::of(&file.to_string_lossy(), "").is_program());
        let modules = files
            .iter()
            .filter_map(|file| self.script_file(&Word::new(file.to_string_lossy())));
        modules.map(|module| module + "\n").collect::<String>() + code
    }

    /// Follows one file operation. Returns `None` if the script computes one of its paths.
    fn follow_operation(
        &mut self,
        operation: FileOperation,
        code: &str,
        words: &mut Stream,
    ) -> Option<()> {
        if code.contains("chdir") && !matches!(operation, FileOperation::Run(_)) {
            return None;
        }
        match operation {
            FileOperation::Write(file) => {
                let file = path_in(file, code)?;
                // If no other program can have created the file, all of its content is the
                // script's.
                let is_new = !self.has_run_others && !self.cwd.join(&file.text).exists();
                let words = match is_new {
                    true => words.clone().transformed(),
                    false => words.clone(),
                };
                self.edit(&[file], &words);
            }
            FileOperation::Run(command) => {
                let words = re!(r#"'[^']*'|"[^"]*"|[\w.]+"#).all(command);
                let word =
                    |(_, text): (usize, &str)| literal(text).map_or(Word::unknown(), Word::new);
                match command.starts_with('[') {
                    true => self.command(&words.map(word).collect::<Vec<_>>(), &Stream::empty()),
                    false => self.run_text(literal(command).unwrap_or_default(), &Stream::empty()),
                };
            }
            FileOperation::Remove(file) => self.remove(&[path_in(file, code)?]),
            FileOperation::Transfer(program, [from, to]) => {
                self.transfer(program, &[path_in(from, code)?, path_in(to, code)?])
            }
        }
        Some(())
    }
}

fn operations(source: &Source) -> Vec<FileOperation<'_>> {
    let code = source.text.as_str();
    let mut operations = Vec::new();
    for (at, name) in re!(r"(\w+)\s*\(").all(code) {
        let call = ScriptCall {
            receiver: code[..at].strip_suffix('.').map_or("", last_operand),
            name,
            arguments: arguments(&code[at + name.len()..]),
        };
        let line = source.line_at(at);
        let is_code = || source.region(line, at - source.line_range(line).start) == Region::Code;
        operations.extend(call.operation().filter(|_| is_code()));
    }
    if code.contains("File") && re!(r"(?:write|append)File\w*(?: as |: ?)\w").is_match(code) {
        // The script imports a writing function under another name, so its calls cannot be found.
        operations.push(FileOperation::Write(""));
    }
    operations
}

impl<'a> ScriptCall<'a> {
    fn is_one_of(&self, names: &str) -> bool {
        let owner = self.receiver.trim_end_matches(".promises");
        listed(names, self.name) || listed(names, &format!("{owner}.{}", self.name))
    }

    fn operation(&self) -> Option<FileOperation<'a>> {
        let argument = |index: usize| self.arguments.get(index).copied().unwrap_or_default();
        let is_mode = |text: &&str| {
            re!(r#"^(?:mode ?= ?)?["'](?:[wax][bt]?\+?|r[bt]?\+b?)["']$|^["']\+?>"#).is_match(text)
        };
        Some(match self.name {
            "open" | "fopen" | "openSync" => match self.arguments.iter().position(is_mode)? {
                0 => FileOperation::Write(self.receiver),
                // `tarfile.open(fileobj=...)` builds an archive in memory.
                _ if argument(0).starts_with("fileobj") => return None,
                _ => FileOperation::Write(argument(0)),
            },
            "input" | "FileInput" if self.arguments.contains(&"inplace=True") => {
                FileOperation::Write(argument(0))
            }
            _ if self.is_one_of("nbformat.write") => FileOperation::Write(argument(1)),
            _ if self.is_one_of(RUNS) => FileOperation::Run(argument(0)),
            _ if self.is_one_of(WRITES) => FileOperation::Write(argument(0)),
            _ if self.is_one_of(WRITING_METHODS) => FileOperation::Write(self.receiver),
            _ if self.is_one_of(REMOVES) => FileOperation::Remove(argument(0)),
            _ if self.is_one_of(COPIES) => {
                FileOperation::Transfer("cp", [argument(0), argument(1)])
            }
            _ if self.is_one_of(MOVES) => FileOperation::Transfer("mv", [argument(0), argument(1)]),
            "unlink" if self.receiver.is_empty() => FileOperation::Remove(argument(0)),
            "unlink" => FileOperation::Remove(self.receiver),
            // A mapping or keywords mean that a data frame's columns are renamed, and not a file.
            "rename" if self.arguments.len() == 1 && !argument(0).contains(['=', '{']) => {
                FileOperation::Transfer("mv", [self.receiver, argument(0)])
            }
            _ => return None,
        })
    }
}

/// The operand that `code` ends with: names and dots, and the brackets among them.
fn last_operand(code: &str) -> &str {
    let mut depth = 0;
    for (at, letter) in code.char_indices().rev().take(limits::SCRIPT_CALL_CHARS) {
        match letter {
            ')' | ']' => depth += 1,
            '(' | '[' if depth > 0 => depth -= 1,
            _ if depth > 0 || letter.is_alphanumeric() || "_.".contains(letter) => {}
            _ => return &code[at + letter.len_utf8()..],
        }
    }
    code
}

/// The first arguments of the call whose bracket `code` starts with.
fn arguments(code: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let (mut depth, mut start, mut quote) = (0, 0, None);
    for (at, letter) in code.char_indices().take(limits::SCRIPT_CALL_CHARS) {
        match (letter, quote) {
            (_, Some(open)) => quote = quote.filter(|_| letter != open),
            ('"' | '\'' | '`', _) => quote = Some(letter),
            ('(' | '[' | '{', _) => {
                depth += 1;
                start = if depth == 1 { at + 1 } else { start };
            }
            (',' | ')', _) if depth == 1 => {
                found.push(code[start..at].trim());
                start = at + 1;
                if letter == ')' {
                    break;
                }
            }
            (')' | ']' | '}', _) => depth -= 1,
            _ => {}
        }
    }
    found
}

/// The path that `expression` is, itself or as a name that the script binds once.
fn path_in(expression: &str, code: &str) -> Option<Word> {
    if let Some(path) = literal_path(expression) {
        return Some(path);
    }
    let bindings =
        re!(r"(?m)(?:\bfor\b[^=\n]*\b(?:in|of)\b|\b(?:def|function)\b.*|\w+ *=[^=][^;\n]*)");
    let mut own = bindings
        .all(code)
        .map(|(_, binding)| binding)
        .filter(|binding| {
            let names = binding.split('=').next().unwrap_or_default();
            crate::base::text::has_word(names, expression)
        });
    let (_, value) = own.next()?.split_once('=')?;
    literal_path(value.trim()).filter(|_| own.next().is_none())
}

fn literal_path(expression: &str) -> Option<Word> {
    let path = re!(r#"^(?:(?:pathlib\.)?Path\()?r?["']([^"'\n]+)["']\)?$"#).first(expression)?;
    (!path.contains(UNKNOWN) || path.contains('/')).then(|| Word::new(path))
}

fn literal(expression: &str) -> Option<&str> {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| expression.strip_prefix(quote)?.strip_suffix(quote))
}

/// The short texts between quotes.
fn literals(code: &str) -> Vec<&str> {
    let parts = code.split(['"', '\'', '`']);
    let is_short = |part: &&str| (1..limits::SCRIPT_CALL_CHARS).contains(&part.len());
    parts.filter(is_short).collect()
}
