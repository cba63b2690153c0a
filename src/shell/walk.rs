//! The structure of a command line: lists, pipelines, loops and redirections.

use tree_sitter::Node;

use super::words::{UNKNOWN, Word};
use super::{Shell, Stream, WriteKind};
use crate::base::limits;
use crate::lang::{SHELL, tree};

impl Shell<'_> {
    pub(super) fn run_text(&mut self, code: &str) -> Stream {
        self.steps += code.len() / 64;
        match self.nested(|_| tree::parse(&SHELL, code)).flatten() {
            Some(parsed) => self.run(parsed.root_node(), code, &Stream::default()),
            None => {
                self.effects.is_cut = true;
                Stream::default()
            }
        }
    }

    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps += 1;
        self.depth += 1;
        let is_within_limits =
            self.depth < limits::COMMAND_DEPTH && self.steps < limits::COMMAND_STEPS;
        self.effects.is_cut |= !is_within_limits;
        let result = is_within_limits.then(|| inner(self));
        self.depth -= 1;
        result
    }

    /// A `cd` inside does not outlast it.
    pub(super) fn subshell<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let cwd = self.cwd.clone();
        let result = inner(self);
        self.cwd = cwd;
        result
    }

    /// Follows one statement, and returns what it prints.
    fn run(&mut self, node: Node, code: &str, input: &Stream) -> Stream {
        self.nested(|shell| shell.statement(node, code, input))
            .unwrap_or_default()
    }

    fn statement(&mut self, node: Node, code: &str, input: &Stream) -> Stream {
        match node.kind() {
            "command" => self.redirected(node, &[], code, input),
            "redirected_statement" => {
                let body = node.child_by_field_name("body");
                let redirections: Vec<_> = tree::children(node)
                    .into_iter()
                    .filter(|it| Some(*it) != body)
                    .collect();
                self.redirected(body.unwrap_or(node), &redirections, code, input)
            }
            "pipeline" => tree::children(node)
                .into_iter()
                .fold(input.clone(), |flow, stage| self.run(stage, code, &flow)),
            "subshell" => self.subshell(|shell| shell.run_children(node, code, input)),
            "variable_assignment" => {
                let values = node
                    .child_by_field_name("value")
                    .map_or(vec![Word::default()], |it| self.values(it, code));
                let name = node
                    .child_by_field_name("name")
                    .map_or("", |name| tree::text(name, code));
                self.variables.insert(name.to_owned(), values);
                Stream::of_text(String::new())
            }
            "for_statement" => {
                let items: Vec<_> = node
                    .children_by_field_name("value", &mut node.walk())
                    .collect();
                let values = items
                    .into_iter()
                    .flat_map(|item| self.values(item, code))
                    .collect();
                let name = node
                    .child_by_field_name("variable")
                    .map_or("", |name| tree::text(name, code));
                self.variables.insert(name.to_owned(), values);
                let body = node
                    .child_by_field_name("body")
                    .map(|body| self.uncertain(body, code, input));
                body.unwrap_or_default()
            }
            "command_substitution" | "process_substitution" => {
                self.subshell(|shell| shell.uncertain(node, code, input))
            }
            "program" | "compound_statement" | "list" => self.run_children(node, code, input),
            _ => self.uncertain(node, code, input),
        }
    }

    /// Follows statements that may run any number of times, so their exact output is not known.
    fn uncertain(&mut self, node: Node, code: &str, input: &Stream) -> Stream {
        let first = self.effects.writes.len();
        let output = self.run_children(node, code, input);
        for write in &mut self.effects.writes[first..] {
            if let WriteKind::Append(text) = &write.kind {
                write.kind = WriteKind::Edit(text.clone());
            }
        }
        Stream {
            text: None,
            ..output
        }
    }

    pub(super) fn run_children(&mut self, node: Node, code: &str, input: &Stream) -> Stream {
        let mut all = Stream::of_text(String::new());
        for child in tree::children(node) {
            let mut output = self.run(child, code, input);
            all.text = all.text.zip(output.text).map(|(head, tail)| head + &tail);
            all.sources.append(&mut output.sources);
            all.files.append(&mut output.files);
            all.is_imported |= output.is_imported;
        }
        all
    }

    fn redirected<'t>(
        &mut self,
        body: Node<'t>,
        outer: &[Node<'t>],
        code: &str,
        input: &Stream,
    ) -> Stream {
        // The parser hangs a redirection on a whole list or pipeline; it belongs to the last command.
        if matches!(body.kind(), "list" | "pipeline")
            && let [earlier @ .., last] = &tree::children(body)[..]
        {
            let piped = body.kind() == "pipeline";
            let flow = earlier.iter().fold(input.clone(), |flow, it| {
                self.run(*it, code, if piped { &flow } else { input })
            });
            let flow = if piped { &flow } else { input };
            return self
                .nested(|shell| shell.redirected(*last, outer, code, flow))
                .unwrap_or_default();
        }
        let mut parts = Parts {
            input: input.clone(),
            ..Parts::default()
        };
        let own = if body.kind() == "command" {
            tree::children(body)
        } else {
            Vec::new()
        };
        for &node in own.iter().chain(outer) {
            self.take_part(node, code, &mut parts);
        }
        let mut output = match body.kind() {
            "command" => self.command(&parts.words, &parts.input),
            // A redirection with no command at all empties its file.
            "redirected_statement" if body.child_by_field_name("body").is_none() => {
                Stream::of_text(String::new())
            }
            _ => self.run(body, code, &parts.input),
        };
        for (target, appends, is_stdout) in &parts.outputs {
            let flow = if *is_stdout {
                std::mem::replace(&mut output, Stream::of_text(String::new()))
            } else {
                Stream::default()
            };
            self.store(target, &flow, *appends);
        }
        for rest in parts.rest {
            output = self.run(rest, code, &output);
        }
        output
    }

    fn take_part<'t>(&mut self, node: Node<'t>, code: &str, parts: &mut Parts<'t>) {
        let children = tree::children(node);
        match node.kind() {
            "variable_assignment" => {}
            "file_redirect" => {
                let mut words = children
                    .iter()
                    .filter(|it| it.kind() != "file_descriptor")
                    .map(|it| self.values(*it, code));
                let targets = words.next().unwrap_or_default();
                // The parser takes the arguments after a redirection for more of its targets.
                parts.words.extend(words.flatten());
                let written = tree::text(node, code).trim_start();
                let operator = written.trim_start_matches(|c: char| c.is_ascii_digit());
                if operator.starts_with('<') {
                    parts.input = self.read(&targets);
                } else if !operator.starts_with(">&") {
                    let (appends, is_stdout) = (
                        operator.trim_start_matches('&').starts_with(">>"),
                        !written.starts_with('2'),
                    );
                    parts.outputs.extend(
                        targets
                            .into_iter()
                            .map(|target| (target, appends, is_stdout)),
                    );
                }
            }
            "herestring_redirect" => {
                let words = children
                    .last()
                    .map(|word| self.values(*word, code))
                    .unwrap_or_default();
                parts.input = Stream::of_text(only(words) + "\n");
            }
            // Whatever follows `<<END` on its line is parsed as part of the here-document.
            "heredoc_redirect" => {
                let text = self.here_document(node, code);
                for child in children.into_iter().filter(|it| {
                    !it.kind().starts_with("heredoc_") && it.kind() != "file_descriptor"
                }) {
                    match child.kind() {
                        "pipeline"
                        | "list"
                        | "command"
                        | "redirected_statement"
                        | "subshell"
                        | "compound_statement" => parts.rest.push(child),
                        _ => self.take_part(child, code, parts),
                    }
                }
                parts.input = Stream::of_text(text);
            }
            _ => parts.words.extend(self.values(node, code)),
        }
    }

    fn here_document(&mut self, node: Node, code: &str) -> String {
        let part = |kind: &str| {
            tree::children(node)
                .into_iter()
                .find(|child| child.kind() == kind)
        };
        let (Some(start), Some(body)) = (part("heredoc_start"), part("heredoc_body")) else {
            return String::new();
        };
        // The parser leaves the first line's indentation out of the body.
        let line_start = code[..body.start_byte()].rfind('\n').map_or(0, |at| at + 1);
        let range = line_start..body.end_byte();
        let text = if tree::text(start, code).contains(['\'', '"', '\\']) {
            code[range].to_owned()
        } else {
            only(self.interpolate(body, range, code, "$`\\"))
        };
        if tree::text(node, code).starts_with("<<-") {
            return text
                .split_inclusive('\n')
                .map(|line| line.trim_start_matches('\t'))
                .collect();
        }
        text
    }

    /// The content of `files`, which is exact for one that this command has spelled out.
    pub(super) fn read(&self, files: &[Word]) -> Stream {
        let sources: Vec<_> = files.iter().flat_map(|file| self.paths(file)).collect();
        let text = match &sources[..] {
            [only] => self.spelled_out(only),
            _ => None,
        };
        Stream {
            text,
            sources,
            ..Stream::default()
        }
    }

    pub(super) fn spelled_out(&self, path: &std::path::Path) -> Option<String> {
        let writes = &self.effects.writes;
        let last = writes.iter().rfind(|write| write.path == path)?;
        match &last.kind {
            WriteKind::Overwrite(text) | WriteKind::Edit(text) => Some(text.clone()),
            _ => None,
        }
    }

    /// Records that `flow` is written to a file.
    pub(super) fn store(&mut self, target: &Word, flow: &Stream, appends: bool) {
        if flow.is_imported {
            self.effects.brings_from_git = true;
            return;
        }
        let kind = match (flow.text.clone(), appends) {
            (Some(text), _) if text.contains(UNKNOWN) || !flow.sources.is_empty() => {
                WriteKind::Edit(text)
            }
            (Some(text), false) => WriteKind::Overwrite(text),
            (Some(text), true) => WriteKind::Append(text),
            (None, false) => WriteKind::Output,
            (None, true) => WriteKind::Edit(String::new()),
        };
        self.write(target, kind, &flow.sources);
    }
}

/// The pieces of one simple command.
#[derive(Default)]
struct Parts<'t> {
    words: Vec<Word>,
    input: Stream,
    /// Each target, whether it is appended to, and whether standard output goes there.
    outputs: Vec<(Word, bool, bool)>,
    /// Statements that continue the line of a here-document.
    rest: Vec<Node<'t>>,
}

fn only(mut words: Vec<Word>) -> String {
    words
        .pop()
        .filter(|_| words.is_empty())
        .unwrap_or_else(Word::unknown)
        .text
}
