//! Diagnostics as lines of text, in the default formats of common tools.

use percent_encoding::percent_decode_str;

use super::severity_of;
use crate::base::ascii::re;
use crate::checks::results::{Diagnostic, Severity};

const LONGEST_LINE: usize = 4000;

/// What earlier lines said that a later one completes.
#[derive(Default)]
pub struct Reader<'a> {
    previous: &'a str,
    /// The file that the indented lines below are about.
    heading: &'a str,
    /// A place whose message follows, as `[path, line]`.
    place: Option<[&'a str; 2]>,
    origin: &'a str,
    /// What the last line adds to the diagnostic before it. Empty when it adds nothing.
    pub detail: &'a str,
    /// The lines since the last diagnostic have all been a part of it.
    is_in_diagnostic: bool,
}

impl<'a> Reader<'a> {
    pub fn read(&mut self, line: &'a str) -> Option<Diagnostic> {
        let found = self.read_diagnostic(line);
        // tsc goes on in indented sentences, and mypy in notes.
        let continues = found.is_none() && self.is_in_diagnostic;
        let detail = re!(r"^ {2,}([A-Z].*\.)$|^\S+:\d+(?::\d+)?: (note: .*)$");
        self.detail = continues
            .then(|| detail.first(line))
            .flatten()
            .unwrap_or_default();
        self.is_in_diagnostic = found.is_some() || !self.detail.is_empty();
        found
    }

    fn read_diagnostic(&mut self, line: &'a str) -> Option<Diagnostic> {
        // Most lines of a flood end here, before any pattern is tried.
        if line.len() > LONGEST_LINE || !line.is_empty() && !line.contains([':', '.', '^']) {
            self.previous = line.trim();
            return None;
        }
        if let Some(origin) = announced_origin(line) {
            self.origin = origin;
            return None;
        }
        let (origin, text) = split_prefix(line).unwrap_or((self.origin, line));
        let found = annotation(text)
            .or_else(|| self.completed(text))
            .or_else(|| on_one_line(text));
        self.remember(text);
        let is_remark =
            |found: &Diagnostic| re!(r"(?i)^(?:note|info|help|hint)\b").is_match(&found.message);
        Some(Diagnostic {
            origin: origin.to_owned(),
            ..found.filter(|found| !is_remark(found))?
        })
    }

    fn remember(&mut self, text: &'a str) {
        if let Some(place) = re!(r"^(\S.*\.\w+):(\d+):\d+$").groups(text) {
            self.place = Some(place);
        } else if let Some(place) = re!(r"^In (.+) line (\d+):$").groups(text) {
            self.place = Some(place);
        } else if text.is_empty() {
            self.place = None;
        } else if re!(r"^(?:\w:\\)?[^\s:][^:]*\.\w+$").is_match(text) {
            self.heading = text;
        }
        self.previous = text.trim();
    }

    /// A diagnostic whose place and message are on different lines.
    fn completed(&self, text: &str) -> Option<Diagnostic> {
        if let Some([path, line]) = re!(r"^ *(?:--> |(?:,-|╭─)\[)(.+?):(\d+):\d+\]?$").groups(text)
        {
            return diagnostic([path, line, self.previous]);
        }
        if let Some([line, message]) =
            re!(r"(?i)^ *(\d+):\d+ +((?:error|warning)\b.+)$").groups(text)
        {
            // ESLint pads its columns to the file's longest message.
            let words: Vec<_> = message.split_whitespace().collect();
            return diagnostic([self.heading, line, &words.join(" ")]);
        }
        let [path, line] = self.place?;
        let message = re!(r"^((?:Type error|Error|Warn): .+)|\^ *-* *(SC\d+ .+)").first(text)?;
        diagnostic([path, line, message])
    }
}

fn on_one_line(text: &str) -> Option<Diagnostic> {
    if let Some(parts) = re!(r"^vet: (.+?):(\d+):\d+: (.+)$").groups(text) {
        return Some(Diagnostic {
            severity: Severity::Hiding,
            ..diagnostic(parts)?
        });
    }
    let formats = [
        // Maven, and kotlinc.
        re!(r"^\[(?:ERROR|WARNING)\] (.+?):\[(\d+),\d+\] (.+)$"),
        re!(r"^[ew]: (?:file://)?(.+?)(?::|: \()(\d+)(?::\d+|, \d+\):) (.+)$"),
        // tsc, and MSVC.
        re!(r"^ *(\S.*?)\((\d+)(?:,\d+)*\) ?: ((?:fatal )?(?:error|warning) .+)$"),
        // Biome, and pyright.
        re!(r"^(\S.*?):(\d+):\d+ ([\w/]+)(?: +FIXABLE)? +━"),
        re!(r"^ +(\S.*?):(\d+):\d+ - (\w+: .+)$"),
        re!(r"^(\S.*?):(\d+)(?::\d+)*(?:: ?| - )(.*[^\d\s:].*)$"),
    ];
    diagnostic(formats.iter().find_map(|format| format.groups(text))?)
}

/// A workflow command of GitHub Actions.
fn annotation(text: &str) -> Option<Diagnostic> {
    let [level, keys, message] = re!(r"^::(error|warning) (.+?)::(.+)$").groups(text)?;
    let value = |name: &str| {
        let mut pairs = keys.split(',').filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.find(|(key, _)| *key == name)?;
        Some(percent_decode_str(value).decode_utf8_lossy())
    };
    let mut message = percent_decode_str(message).decode_utf8_lossy().into_owned();
    if let Some(title) = value("title") {
        message = format!("{title}: {message}");
    }
    let mut found = diagnostic([&value("file")?, &value("line")?, &message])?;
    if level == "warning" {
        found.severity = Severity::Warning;
    }
    Some(found)
}

fn diagnostic([path, line, message]: [&str; 3]) -> Option<Diagnostic> {
    let line = line.parse().ok().filter(|_| !path.is_empty())?;
    Some(Diagnostic::new(path, line, message, severity_of(message)))
}

/// The package that pnpm, turbo or mise put before a line, and the rest of it.
fn split_prefix(line: &str) -> Option<(&str, &str)> {
    let prefixes = [
        re!(r"^([\w@./-]+) [a-z][a-z:_-]*:(?: (.*))?$"),
        re!(r"^([\w@./-]+):[a-z][a-z:_-]*:(?: (.*))?$"),
        re!(r"^\[([a-z@/][\w@./:-]*)\](?: (.*))?$"),
    ];
    let [origin, rest] = prefixes.iter().find_map(|prefix| prefix.groups(line))?;
    // "Type error: " has the shape of a prefix.
    let is_message = line[..line.len() - rest.len()].contains(" error:");
    (!is_message).then_some((origin, rest))
}

/// The folder or package that make or npm says the next lines are from.
fn announced_origin(line: &str) -> Option<&str> {
    re!(r"^make(?:\[\d+\])?: Entering directory [`'](.+)'$|^> (@?[\w./-]+)@\d\S* \S+").first(line)
}
