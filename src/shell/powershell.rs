//! PowerShell: redirections, and the cmdlets that write files. Other programs are followed as in
//! any shell. A file's new words may be any of the command's.

use super::words::{UNKNOWN, Word};
use super::{Shell, Stream};
use crate::base::ascii::re;
use crate::base::text::listed;

/// The parameters that take no value. PowerShell accepts any unambiguous prefix of a name.
const SWITCHES: &str =
    "force recurse append nonewline noclobber passthru raw whatif confirm verbose";
const PATHS: &str = "path literalpath filepath";

/// A cmdlet's arguments. Names are in lower case.
struct Parameters<'t> {
    named: Vec<(String, &'t str)>,
    positional: Vec<&'t str>,
}

impl Shell<'_> {
    pub(super) fn run_powershell(&mut self, code: &str) {
        let tokens = re!(
            r#"(?sx) @'\r?\n.*?\n'@ | @"\r?\n.*?\n"@ | \#[^\n]* | `\r?\n | [\d*]?>&\d | [\d*]?>>? | [;|&{}()\n]
            | (?: '(?:[^']|'')*' | "(?:[^"`]|`.)*" | \$\{[^}]*\} | ,\ * | [^\s;|&{}()>'",] )+"#
        );
        let mut tokens: Vec<_> = tokens.all(code).map(|(_, token)| token).collect();
        tokens.retain(|token| !token.starts_with(['#', '`']) && !token.contains(">&"));
        // A method of .NET takes its arguments in brackets, which end a statement below.
        for call in tokens.windows(3) {
            if re!(r"(?i)File\]::(?:Write|Append)All").is_match(call[0]) {
                let files = self.values_of(call[2]);
                self.edit(
                    &files[..files.len().min(1)],
                    &Stream::exact(code.to_owned()),
                );
            }
        }
        for statement in tokens.split(|token| ";|&{}()\n".contains(token)) {
            self.nested(|shell| shell.powershell_statement(statement, code));
        }
    }

    fn powershell_statement(&mut self, tokens: &[&str], code: &str) {
        let content = Stream::exact(code.to_owned()).filtered("");
        let end = tokens.iter().position(|token| is_redirection(token));
        let (command, rest) = tokens.split_at(end.unwrap_or(tokens.len()));
        for pair in rest.windows(2) {
            if is_redirection(pair[0]) && pair[1] != "$null" {
                for file in self.values_of(pair[1]) {
                    self.store(&file, &content, pair[0].ends_with(">>"));
                }
            }
        }
        match command {
            [name, "=", value] if value.starts_with(['"', '\'']) => {
                let values = self.values_of(value);
                self.set(&name.trim_start_matches('$').to_lowercase(), values);
            }
            [_, "=", name, arguments @ ..] | [name, arguments @ ..] => {
                self.cmdlet(&name.to_lowercase(), arguments, &content)
            }
            [] => {}
        }
    }

    fn cmdlet(&mut self, name: &str, tokens: &[&str], content: &Stream) {
        let mut parameters = Parameters::of(tokens);
        // Without a path, the cmdlet works on the files from its pipe.
        let files = self.values_of(parameters.take(PATHS).unwrap_or("$_"));
        let second = parameters.take("destination newname name");
        let second = second.map_or(Vec::new(), |token| self.values_of(token));
        self.seek(&content.text);
        match name {
            _ if parameters.has("whatif") => {}
            "new-item" | "ni"
                if tokens
                    .iter()
                    .any(|token| token.eq_ignore_ascii_case("directory")) =>
            {
                self.new_folders.extend(self.targets(&files))
            }
            "new-item" | "ni" if !second.is_empty() => {
                let folder = files
                    .first()
                    .filter(|folder| !folder.text.contains(UNKNOWN));
                let folder = folder.map_or(".", |folder| &folder.text);
                self.edit(
                    &[Word::new(format!("{folder}/{}", second[0].text))],
                    content,
                )
            }
            "tee-object" if parameters.has("variable") => {}
            "set-content" | "sc" | "out-file" | "tee-object" | "new-item" | "ni"
            | "add-content" | "ac" | "clear-content" => self.edit(&files, content),
            "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => self.remove(&files),
            "copy-item" | "cp" | "copy" => self.transfer("cp", &[files, second].concat()),
            "move-item" | "mv" | "move" => self.transfer("mv", &[files, second].concat()),
            "rename-item" | "ren" => {
                for file in self.targets(&files) {
                    let renamed = file.with_file_name(Word::joined(&second, ""));
                    let words = [file, renamed].map(|path| Word::new(path.to_string_lossy()));
                    self.transfer("mv", &words);
                }
            }
            "set-location" | "cd" | "sl" | "push-location" => {
                self.change_folder(files.first(), "DIRSTACK")
            }
            "pop-location" => self.change_folder(self.variable("DIRSTACK").first(), "OLDPWD"),
            _ => {
                let mut words = vec![Word::new(name)];
                words.extend(tokens.iter().flat_map(|token| self.values_of(token)));
                let here_string = re!(r#"(?s)@['"]\r?\n(.*?\n)['"]@"#).first(&content.text);
                self.command(
                    &words,
                    &Stream::exact(here_string.unwrap_or(&content.text).to_owned()),
                );
            }
        }
    }

    /// The values in a token, which may be a list.
    fn values_of(&self, token: &str) -> Vec<Word> {
        let items = re!(r#"(?s)'(?:[^']|'')*'|"(?:[^"`]|`.)*"|[^,\s]+"#).all(token);
        items.map(|(_, item)| self.value_of(item)).collect()
    }

    fn value_of(&self, item: &str) -> Word {
        let mut text = item.trim_matches(['"', '\'']).to_owned();
        let variables = re!(r"\$(?:\{[^}]*\}|\(.*\)|_\.\w+|[\w:]+)").all(item);
        for (_, variable) in variables.filter(|_| !item.starts_with('\'')) {
            let name = variable.trim_matches(['$', '{', '}']).to_lowercase();
            let value = match name.as_str() {
                "env:temp" | "env:tmp" => self.variable("TMPDIR"),
                "pwd" | "home" => self.variable(&name.to_uppercase()),
                _ => self.variable(&name),
            };
            let value = value
                .first()
                .map_or(UNKNOWN.into(), |word| word.text.clone());
            text = text.replacen(variable, &value, 1);
            if text.len() > crate::base::limits::COMMAND_BYTES {
                return Word::unknown();
            }
        }
        let is_path = !text.contains(['(', '\n']);
        Word::unquoted(&if is_path {
            text.replace('\\', "/")
        } else {
            text
        })
    }
}

fn is_redirection(token: &str) -> bool {
    listed(
        "> >>",
        token.trim_start_matches(|first: char| first.is_numeric() || first == '*'),
    )
}

impl<'t> Parameters<'t> {
    fn of(tokens: &[&'t str]) -> Self {
        let (mut named, mut positional) = (Vec::new(), Vec::new());
        let mut tokens = tokens.iter().copied();
        while let Some(token) = tokens.next() {
            let Some(name) = token.strip_prefix('-') else {
                positional.push(token);
                continue;
            };
            let (name, value) = match name.split_once(':') {
                Some(attached) => attached,
                None if abbreviates(&name.to_lowercase(), SWITCHES) => (name, ""),
                // Where the value is in brackets, the statement ends before it.
                None => (name, tokens.next().unwrap_or("$_")),
            };
            named.push((name.to_lowercase(), value));
        }
        Self { named, positional }
    }

    fn has(&self, names: &str) -> bool {
        self.named.iter().any(|(name, _)| abbreviates(name, names))
    }

    /// The value of one of `names`, or else the next positional one.
    fn take(&mut self, names: &str) -> Option<&'t str> {
        match self.named.iter().find(|(name, _)| abbreviates(name, names)) {
            Some((_, value)) => Some(value),
            None => (!self.positional.is_empty()).then(|| self.positional.remove(0)),
        }
    }
}

fn abbreviates(start: &str, names: &str) -> bool {
    names.split(' ').any(|name| name.starts_with(start))
}
