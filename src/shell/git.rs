//! What a git command does to the working tree.

use super::commands::Arguments;
use super::words::Word;
use super::{Shell, Stream, WriteKind};
use crate::base::text::listed;

/// Subcommands that put stored content into the working tree.
const BRINGS: &str = "checkout switch restore reset merge pull rebase cherry-pick revert stash am clone \
    checkout-index read-tree merge-file sparse-checkout submodule bisect";

impl Shell<'_> {
    pub(super) fn git(&mut self, words: &[Word], input: &Stream) -> Stream {
        let global = Arguments::parse(words, "-C -c --git-dir --work-tree", true);
        let Some((subcommand, rest)) = global.operands.split_first() else {
            return Stream::default();
        };
        self.subshell(|shell| {
            global
                .values("-C")
                .for_each(|folder| shell.cwd.push(&folder.text));
            shell.git_subcommand(&subcommand.text, rest, input)
        })
    }

    fn git_subcommand(&mut self, name: &str, words: &[Word], input: &Stream) -> Stream {
        let arguments = Arguments::parse(
            words,
            if name == "apply" {
                "-p --directory"
            } else {
                "-m --source"
            },
            false,
        );
        let top = crate::git::root_of(&self.cwd)
            .unwrap_or(&self.cwd)
            .to_string_lossy()
            .into_owned();
        let commits = name == "commit" || arguments.has("--continue");
        self.effects.commits += usize::from(commits || listed("merge cherry-pick revert", name));
        self.effects.stages |= commits || listed("add stage", name);
        let named: Vec<_> = arguments
            .operands
            .iter()
            .chain(arguments.values("--source"))
            .map(|it| it.text.clone())
            .collect();
        let mut named = named.into_iter();
        match name {
            _ if arguments.has("-n --dry-run") && listed("mv rm", name) => {}
            "mv" => self.transfer(&arguments, true),
            "rm" if !arguments.has("--cached") => {
                // Git expands a pattern itself, quoted or not.
                arguments.operands.iter().for_each(|it| {
                    self.write(
                        &Word {
                            is_glob: true,
                            ..it.clone()
                        },
                        WriteKind::Remove,
                        &[],
                    )
                });
            }
            "apply" => {
                let files: Vec<_> = arguments
                    .operands
                    .iter()
                    .filter(|it| it.text != "-")
                    .cloned()
                    .collect();
                let patch = if files.is_empty() {
                    input.clone()
                } else {
                    self.read(&files)
                };
                self.effects.brings_from_git |= arguments.has("-3 --3way");
                self.patch(
                    &Arguments {
                        operands: Vec::new(),
                        ..arguments
                    },
                    &patch,
                );
            }
            "rev-parse" if arguments.has("--show-toplevel") => return Stream::of_text(top),
            "ls-files" | "grep" | "status" => {
                return Stream {
                    files: vec![Word::somewhere_under(".", "*")],
                    ..Stream::default()
                };
            }
            "diff" if arguments.has("--name-only") => {
                return Stream {
                    files: vec![Word::somewhere_under(&top, "*")],
                    ..Stream::default()
                };
            }
            "stash"
                if arguments
                    .operands
                    .first()
                    .is_some_and(|it| listed("show list", &it.text)) =>
            {
                self.effects.revisions.push("stash".to_owned());
                return Stream {
                    is_imported: true,
                    ..Stream::default()
                };
            }
            "show" | "cat-file" | "diff" | "format-patch" | "archive" => {
                self.effects.revisions.extend(named);
                return Stream {
                    is_imported: true,
                    ..Stream::default()
                };
            }
            "stash" => {
                self.effects.brings_from_git = true;
                let entry = named.nth(1).unwrap_or_else(|| "0".to_owned());
                let entry = if entry.parse::<u32>().is_ok() {
                    format!("stash@{{{entry}}}")
                } else {
                    entry
                };
                // The third parent of a stash holds its untracked files.
                self.effects.revisions.extend([format!("{entry}^3"), entry]);
            }
            _ if listed(BRINGS, name) => {
                self.effects.brings_from_git = true;
                self.effects
                    .revisions
                    .extend(named.map(|it| if name == "revert" { it + "^" } else { it }));
            }
            _ => {}
        }
        Stream::default()
    }
}
