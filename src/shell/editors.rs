//! Programs that change text by a script or a patch, in place or on its way through a pipe.

use super::arguments::Arguments;
use super::words::{UNKNOWN, Word};
use super::{Shell, Stream, WriteExtent};
use crate::base::ascii::re;
use crate::base::disk;
use crate::base::text::listed;

struct Editor {
    programs: &'static str,
    /// The options that make the editor write its files. If this is empty, it always does.
    in_place: &'static str,
    valued: &'static str,
    /// How many operands come before the files.
    leading: usize,
}

const fn editor(
    programs: &'static str,
    in_place: &'static str,
    valued: &'static str,
    leading: usize,
) -> Editor {
    Editor {
        programs,
        in_place,
        valued,
        leading,
    }
}

const EDITORS: &[Editor] = &[
    editor("awk gawk mawk", "-i", "-v -F -i", 1),
    editor("jq yq", "-i --inplace --in-place", "-o -p -I --indent", 1),
    editor("sd", "", "-f -n", 2),
    editor("truncate", "", "-s --size", 0),
    editor("dos2unix unix2dos", "", "", 0),
    editor("ed ex", "", "-c -p", 0),
];

impl Shell<'_> {
    /// Follows an editor and returns what it prints. Returns `None` if `name` is not a known
    /// editor.
    pub(super) fn editor(&mut self, name: &str, words: &[Word], input: &Stream) -> Option<Stream> {
        if listed("sed gsed", name) {
            return Some(self.sed(words, input));
        }
        let editor = EDITORS.iter().find(|known| listed(known.programs, name))?;
        let arguments = Arguments::of(words, editor.valued);
        let files = arguments.operands_after(editor.leading);
        let own_words = words.iter().filter(|word| !files.contains(word));
        let mut script = Word::joined(own_words, "\n");
        if arguments.has("-f --from-file") {
            script.push(UNKNOWN);
        }
        self.seek(&script);
        if name.ends_with("awk")
            && script.contains('>')
            && re!(r#"print[^;}]*>>? *[("]"#).is_match(&script)
        {
            self.watch_everything(&script);
        }
        let writes = editor.in_place.is_empty() || arguments.has(editor.in_place);
        if writes && !arguments.has("--preview --info --help --version") {
            // Editors such as `ed` read their script from standard input.
            self.edit(files, &Stream::exact(script.clone() + "\n" + &input.text));
        }
        Some(self.input_of(files, input).filtered(&script))
    }

    fn sed(&mut self, words: &[Word], input: &Stream) -> Stream {
        let mut arguments = Arguments::of(words, "-e -f -i? --expression --file");
        let mut suffix = arguments.value("-i --in-place").cloned();
        // BSD sed takes the suffix as a word of its own.
        if suffix.is_some() && self.is_suffix(&arguments.operands) {
            suffix = Some(arguments.operands.remove(0));
        }
        let (script, files) = arguments.script_and_files("-e --expression", "-f --file");
        let first = self.effects.writes.len();
        let output = self.substitute(&script, files, suffix.as_ref(), input);
        let drops_lines = || {
            arguments.has("-n -z --quiet")
                || re!(r"(?m)(?:^|[\d$;{}!\s/])[cdqDQ]\s*(?:$|[;}\\ ])").is_match(&script)
        };
        if suffix.is_some() && !drops_lines() {
            self.narrow(first, WriteExtent::Spelled, WriteExtent::Adding);
        }
        output
    }

    fn is_suffix(&self, operands: &[Word]) -> bool {
        let [first, _, ..] = operands else {
            return false;
        };
        let is_extension = first.text.starts_with('.') && !first.text.contains('/');
        first.text.is_empty() || is_extension && !self.cwd.join(&first.text).exists()
    }

    /// Follows a script of sed or Perl, which works in place if there is a `backup` suffix.
    pub(super) fn substitute(
        &mut self,
        script: &str,
        files: &[Word],
        backup: Option<&Word>,
        input: &Stream,
    ) -> Stream {
        let Some(backup) = backup else {
            let stream = self.input_of(files, input);
            // Most such pipes only show text, and the patterns take time to compile.
            return stream.filtered(script);
        };
        self.seek(script);
        let mut inserted = without_patterns(script);
        // A script can also insert a file, a command's output, or characters given by number.
        if re!(r"(?m)(?:^|[;{\d$])\s*[rRey][ /]|\\[xdo]|/[gim]*e[gim]*$").is_match(&inserted) {
            inserted.push(UNKNOWN);
        }
        for file in self
            .targets(files)
            .iter()
            .filter(|_| !backup.text.is_empty())
        {
            let mut copy = file.clone().into_os_string();
            copy.push(&backup.text);
            self.copy(file, copy.into());
        }
        self.edit(files, &Stream::exact(inserted));
        Stream::empty()
    }

    pub(super) fn patch(&mut self, words: &[Word], input: &Stream) {
        let arguments = Arguments::of(words, "-p -i -d -o -F -z -r");
        let patches = Vec::from_iter(arguments.value("-i --input").cloned());
        let named = arguments.value("-o").or(arguments.operands.first());
        let patches = [&patches, arguments.operands_after(1)].concat();
        self.apply(&arguments, self.input_of(&patches, input), named);
    }

    /// `patch` and `git apply`. Without a `named` file, the patch says which it changes.
    pub(super) fn apply(&mut self, arguments: &Arguments, patch: Stream, named: Option<&Word>) {
        if arguments.has("--dry-run --check --stat --numstat --summary --cached --help --version") {
            return;
        }
        let mut text = patch.text.clone();
        for file in patch.sources.iter().filter(|_| !patch.is_exact) {
            text += &disk::read(file).text().unwrap_or_default();
        }
        let sign = if arguments.has("-R --reverse") {
            '-'
        } else {
            '+'
        };
        let added = text.lines().filter_map(|line| line.strip_prefix(sign));
        let mut inserted = Stream::exact(added.flat_map(|line| [line, "\n"]).collect());
        if patch.is_from_git {
            self.effects.brings_from_git = true;
            if arguments.has("-R --reverse") {
                self.discard(&[], ".");
            }
            if patch.sources.is_empty() {
                return;
            }
            inserted = Stream::empty();
        }
        let folder = self
            .cwd
            .join(Word::joined(arguments.value("-d --directory"), ""));
        let strip = arguments
            .value("-p")
            .and_then(|count| count.text.parse().ok());
        let mut files = Vec::from_iter(named.cloned());
        for name in files_of_patch(&text, strip)
            .into_iter()
            .filter(|_| named.is_none())
        {
            files.push(Word::new(folder.join(name).to_string_lossy()));
        }
        if files.is_empty() && !patch.is_from_git {
            return self.watch_everything(&text);
        }
        if !patch.is_from_git && (text.contains("/dev/null") || text.contains("\nrename from ")) {
            self.remove(&files);
        }
        self.edit(&files, &inserted);
    }
}

/// The files that a patch changes. `strip` is how many folders to drop from the start of each name.
fn files_of_patch(patch: &str, strip: Option<usize>) -> Vec<&str> {
    let renamed = re!(r"(?m)^rename (?:from|to) ([^\r\n]+)").all(patch);
    let mut files: Vec<_> = renamed.map(|(_, name)| name).collect();
    let old = re!(r"(?m)^--- ([^\t\r\n]+).*\n\+\+\+ ").all(patch);
    let new = re!(r"(?m)^\+\+\+ ([^\t\r\n]+).*\n@@").all(patch);
    for (_, name) in old.chain(new).filter(|(_, name)| *name != "/dev/null") {
        let has_prefix = name.starts_with("a/") || name.starts_with("b/");
        let strip = strip.unwrap_or(usize::from(has_prefix));
        files.extend(name.splitn(strip.saturating_add(1), '/').last());
    }
    files.sort_unstable();
    files.dedup();
    files
}

/// A script of sed or Perl without the text that it only looks for.
fn without_patterns(script: &str) -> String {
    let patterns = re!(
        r"(?m)(?:^|[;{,\s\d$])s?(/(?:[^/\\\n]|\\.)*/|\|(?:[^|\\\n]|\\.)*\||#(?:[^#\\\n]|\\.)*#)"
    );
    let (mut kept, mut copied) = (String::new(), 0);
    for (at, pattern) in patterns.all(script) {
        kept += &script[copied..at];
        kept.push('\n');
        copied = at + pattern.len();
    }
    kept + &script[copied..]
}
