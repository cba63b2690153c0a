//! What a git command does to the working tree.

use super::arguments::Arguments;
use super::words::Word;
use super::{Area, Shell, Stream, Undoing, files};
use crate::base::text::listed;

/// Subcommands that put stored content into the working tree.
const BRINGS: &str = "checkout switch restore reset merge pull rebase cherry-pick revert am clone \
    checkout-index read-tree merge-file sparse-checkout submodule bisect";
const VALUED: &str = "-m -b -B -e -s --source --directory --exclude";

impl Shell<'_> {
    pub(super) fn git(&mut self, words: &[Word], input: &Stream) -> Stream {
        let global = Arguments::leading(words, "-C -c --git-dir --work-tree");
        let Some((subcommand, rest)) = global.operands.split_first() else {
            return Stream::default();
        };
        self.subshell(|shell| {
            shell.cwd.extend(global.values("-C").map(|word| &word.text));
            shell.git_subcommand(&subcommand.text, rest, input)
        })
    }

    fn git_subcommand(&mut self, name: &str, words: &[Word], input: &Stream) -> Stream {
        let arguments = Arguments::of(words, if name == "apply" { "-p" } else { VALUED });
        let operands = &arguments.operands;
        let commits = name == "commit" || arguments.has("--continue");
        self.effects.commits += usize::from(commits || listed("merge cherry-pick revert", name));
        self.effects.stages |= commits || listed("add stage", name);
        let named = operands.iter().chain(arguments.values("-s --source"));
        let mut revisions: Vec<_> = named.map(|word| word.text.clone()).collect();
        match name {
            _ if arguments.has("-n --dry-run") && listed("mv rm clean", name) => {}
            "mv" => self.transfer("mv", words),
            "rm" if !arguments.has("--cached") => self.remove(&pathspecs(operands)),
            "apply" => {
                self.effects.brings_from_git |= arguments.has("-3 --3way");
                self.apply(&arguments, self.input_of(operands, input), None);
            }
            "rev-parse" if arguments.has("--show-toplevel") => return Stream::exact(self.top()),
            "grep" => {
                let (pattern, _) = arguments.script_and_files("-e", "-f");
                self.seek(&pattern);
                return Stream::listing(self.found_in(&[], &[]));
            }
            "ls-files" | "status" => {
                self.seek(&Word::joined(operands, " "));
                return Stream::listing(self.found_in(&[], &[]));
            }
            "diff" if arguments.has("--name-only") => {
                return Stream::listing(vec![Word::unknown()]);
            }
            "show" | "cat-file" | "diff" | "format-patch" | "archive" => {
                self.effects.revisions.append(&mut revisions);
                return Stream::from_git();
            }
            "stash" => {
                self.note_stash(&arguments);
                return self.stash(&revisions);
            }
            "clean" => self.discard(operands, "."),
            _ if listed(BRINGS, name) => {
                self.effects.brings_from_git = true;
                self.discard_by(name, &arguments);
                if name == "revert" {
                    let everywhere = self.areas(&[], &self.top());
                    self.effects.undoings.push(Undoing::Revert(everywhere));
                    revisions.iter_mut().for_each(|commit| commit.push('^'));
                }
                if arguments.has("--continue --skip") {
                    revisions.extend(["ORIG_HEAD", "REBASE_HEAD"].map(str::to_owned));
                }
                self.effects.revisions.append(&mut revisions);
            }
            _ => {}
        }
        Stream::default()
    }

    fn top(&self) -> String {
        let top = crate::git::root_of(&self.cwd).unwrap_or(&self.cwd);
        top.to_string_lossy().into_owned()
    }

    fn stash(&mut self, operands: &[String]) -> Stream {
        let entry = match operands.get(1).map_or("0", String::as_str) {
            number if number.parse::<u32>().is_ok() => format!("stash@{{{number}}}"),
            name => name.to_owned(),
        };
        // The third parent of a stash holds its untracked files.
        self.effects.revisions.extend([format!("{entry}^3"), entry]);
        if self.effects.brings_from_git
            && operands
                .first()
                .is_some_and(|verb| listed("drop clear", verb))
        {
            // The same command may have stashed what it drops.
            self.discard(&[], &self.top());
        }
        let only_reads = operands
            .first()
            .is_some_and(|verb| listed("show list", verb));
        self.effects.brings_from_git |= !only_reads;
        Stream::from_git()
    }

    fn note_stash(&mut self, arguments: &Arguments) {
        let operands = &arguments.operands[..];
        let undoing = match operands.first().map(|verb| verb.text.as_str()) {
            Some("show" | "list" | "create" | "store") => return,
            Some("pop" | "apply" | "branch") => Undoing::Unstash,
            Some("drop" | "clear") => Undoing::DropStash,
            Some("save") => Undoing::Stash(self.areas(&[], &self.top())),
            Some("push") => Undoing::Stash(self.areas(&operands[1..], &self.top())),
            _ => Undoing::Stash(self.areas(operands, &self.top())),
        };
        self.effects.undoings.push(undoing);
    }

    /// Git refuses to overwrite uncommitted changes, unless it is given their paths or is forced.
    fn discard_by(&mut self, name: &str, arguments: &Arguments) {
        let only_unstages = arguments.has("-S --staged") && !arguments.has("-W --worktree");
        let is_forced = match name {
            "reset" => arguments.has("--hard"),
            "checkout" | "switch" | "checkout-index" => {
                arguments.has("-f --force --discard-changes")
            }
            _ => false,
        };
        let mut paths = arguments.operands.clone();
        paths.retain(|word| word.text.contains(['*', ':']) || self.may_be_there(word));
        if is_forced {
            self.discard(&[], &self.top());
        } else if listed("checkout restore", name) && !only_unstages {
            if !paths.is_empty() {
                self.discard(&paths, ".");
            }
            if paths.len() < arguments.operands.len() {
                let named = self.areas(&arguments.operands, ".");
                self.effects.undoings.push(Undoing::Restore(named));
            }
        }
    }

    fn may_be_there(&self, word: &Word) -> bool {
        let path = self.cwd.join(&word.text);
        path.exists() || !files::is_known(&path)
    }

    /// Git may throw away the changes in `paths` or, if there are none, all in `otherwise`.
    pub(super) fn discard(&mut self, paths: &[Word], otherwise: &str) {
        let areas = self.areas(paths, otherwise);
        self.effects.discards.extend(areas);
    }

    /// The areas that git's `paths` cover or, if there are no paths, the folder `otherwise`.
    fn areas(&mut self, paths: &[Word], otherwise: &str) -> Vec<Area> {
        let mut places = self.targets(&pathspecs(paths));
        if paths.iter().any(|path| path.text.starts_with(':')) {
            places = vec![self.top().into()];
        } else if paths.is_empty() {
            places.push(self.cwd.join(otherwise));
        }
        places
            .iter()
            .map(|place| files::area_of(place, true))
            .collect()
    }
}

/// Converts git's pathspecs to globs. Git expands a pattern itself, quoted or not, and its star
/// crosses folders.
fn pathspecs(words: &[Word]) -> Vec<Word> {
    let spec = |word: &Word| match word.text.contains('*') {
        true => Word::unquoted(&word.text.replace('*', "**")),
        false => word.clone(),
    };
    words.iter().map(spec).collect()
}
