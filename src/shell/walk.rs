//! The structure of a command line: lists, pipelines, loops, functions and redirections.

use brush_parser::ast::{
    self, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, CompoundCommand,
    CompoundList, IoFileRedirectKind as Direction, IoFileRedirectTarget as Target, IoRedirect,
};

use super::words::Word;
use super::{Shell, Stream};
use crate::base::ascii::re;
use crate::base::limits;
use crate::base::text::listed;
use crate::lang::shell_syntax::parse;

const STDOUT: i32 = 1;

/// Where a command's input comes from, and the files that its output goes to.
struct Redirections {
    input: Stream,
    outputs: Vec<OutputFile>,
}

struct OutputFile {
    file: Word,
    appends: bool,
    is_stdout: bool,
}

impl Shell<'_> {
    /// Follows a script, and returns what it prints.
    pub(super) fn run_text(&mut self, code: &str, input: &Stream) -> Stream {
        self.steps += code.len() / limits::COMMAND_BYTES_PER_STEP;
        self.nested(|shell| {
            let Ok(program) = parse(code).or_else(|_| parse(&shell.without_heredocs(code))) else {
                shell.watch_unreadable(code);
                return Stream::default();
            };
            shell.lists(&program.complete_commands, input)
        })
    }

    /// Watches the whole project if code that does not parse looks as if it edits files.
    pub(super) fn watch_unreadable(&mut self, code: &str) {
        let marks = re!(r">\s*[^&\s/]|\s-p?i|\b(?:tee|cp|mv|rm|patch|apply|write\w*|open)\b");
        if marks.is_match(code) {
            self.watch_everything(code);
        }
    }

    fn lists<'l>(
        &mut self,
        lists: impl IntoIterator<Item = &'l CompoundList>,
        input: &Stream,
    ) -> Stream {
        let mut output = Stream::empty();
        for ast::CompoundListItem(chain, separator) in lists.into_iter().flat_map(|list| &list.0) {
            let was_in_background = self.in_background;
            self.in_background |= matches!(separator, ast::SeparatorOperator::Async);
            output.append(self.chain(chain, input));
            self.in_background = was_in_background;
        }
        output
    }

    fn chain(&mut self, chain: &ast::AndOrList, input: &Stream) -> Stream {
        let mut output = self.pipeline(&chain.first, input);
        let first = self.reassigned.len();
        for link in &chain.additional {
            output.append(match link {
                ast::AndOr::And(next) => self.pipeline(next, input),
                ast::AndOr::Or(next) => self
                    .branch(|shell| shell.pipeline(next, input))
                    .filtered(""),
            });
        }
        self.forget_reassigned(first);
        output
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, input: &Stream) -> Stream {
        let mut stream = input.clone();
        for stage in &pipeline.seq {
            stream = match pipeline.seq.len() {
                1 => self.statement(stage, stream),
                _ => self.subshell(|shell| shell.statement(stage, stream)),
            };
        }
        stream
    }

    fn statement(&mut self, statement: &ast::Command, input: Stream) -> Stream {
        self.nested(|shell| match statement {
            ast::Command::Simple(command) => shell.simple(command, input),
            ast::Command::Compound(body, redirects) => shell.redirected(body, redirects, input),
            ast::Command::Function(function) => {
                let name = function.fname.value.clone();
                shell.functions.insert(name, function.body.clone());
                Stream::empty()
            }
            ast::Command::ExtendedTest(..) => Stream::empty(),
        })
    }

    pub(super) fn redirected(
        &mut self,
        body: &CompoundCommand,
        redirects: &Option<ast::RedirectList>,
        input: Stream,
    ) -> Stream {
        let mut redirections = Redirections::new(input);
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.connect(redirect, &mut redirections);
        }
        let output = self.compound(body, &redirections.input);
        self.drain(output, &redirections)
    }

    /// Follows a compound command. Every branch is followed, since any may be the one that runs.
    fn compound(&mut self, body: &CompoundCommand, input: &Stream) -> Stream {
        let output = match body {
            CompoundCommand::BraceGroup(group) => return self.lists([&group.list], input),
            CompoundCommand::Subshell(group) => {
                return self.subshell(|shell| shell.lists([&group.list], input));
            }
            CompoundCommand::ForClause(clause) => self.for_loop(clause, input),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                let mut output = Stream::empty();
                for line in lines_of(input) {
                    output.append(self.lists([&clause.0, &clause.1.list], &line));
                }
                output
            }
            CompoundCommand::IfClause(clause) => {
                let mut branches = vec![&clause.condition, &clause.then];
                for other in clause.elses.iter().flatten() {
                    branches.extend(other.condition.iter().chain([&other.body]));
                }
                self.branch(|shell| shell.lists(branches, input))
            }
            CompoundCommand::CaseClause(clause) => {
                let branches = clause.cases.iter().flat_map(|case| &case.cmd);
                self.branch(|shell| shell.lists(branches, input))
            }
            CompoundCommand::ArithmeticForClause(clause) => self.lists([&clause.body.list], input),
            CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => Stream::empty(),
        };
        output.filtered("")
    }

    fn for_loop(&mut self, clause: &ast::ForClauseCommand, input: &Stream) -> Stream {
        let mut values = Vec::new();
        match &clause.values {
            Some(words) => values.extend(words.iter().flat_map(|word| self.fields(&word.value))),
            None => values = self.variable("@"),
        }
        let mut output = Stream::empty();
        for value in self.with_globs_expanded(&values) {
            self.set(&clause.variable_name, vec![value]);
            output.append(self.lists([&clause.body.list], input));
        }
        output
    }

    fn simple(&mut self, command: &ast::SimpleCommand, input: Stream) -> Stream {
        let mut redirections = Redirections::new(input);
        let mut words = Vec::new();
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.take_item(item, &mut words, &mut redirections);
        }
        if let Some(name) = &command.word_or_name {
            words = self.fields(&name.value);
        }
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.take_item(item, &mut words, &mut redirections);
        }
        let output = self.command(&words, &redirections.input);
        self.drain(output, &redirections)
    }

    fn take_item(&mut self, item: &Item, words: &mut Vec<Word>, redirections: &mut Redirections) {
        let declares = |name: &Word| listed("export local declare readonly typeset", &name.text);
        match item {
            Item::IoRedirect(redirect) => self.connect(redirect, redirections),
            Item::AssignmentWord(assignment, _) if words.first().is_none_or(declares) => {
                self.assign(assignment)
            }
            Item::Word(word) | Item::AssignmentWord(_, word) => {
                words.extend(self.fields(&word.value))
            }
            Item::ProcessSubstitution(_, group) => words.push(self.substitution(group)),
        }
    }

    /// The name of a file that stands for a process substitution.
    fn substitution(&mut self, group: &ast::SubshellCommand) -> Word {
        let output = self.subshell(|shell| shell.lists([&group.list], &Stream::default()));
        let name = format!("/dev/fd/{}", self.steps);
        self.contents.insert(name.clone().into(), output);
        Word::new(name)
    }

    fn assign(&mut self, assignment: &ast::Assignment) {
        let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) =
            &assignment.name;
        let mut values = match &assignment.value {
            AssignmentValue::Scalar(word) => self.unsplit(&word.value),
            AssignmentValue::Array(items) => {
                let items = items.iter().flat_map(|(_, item)| self.fields(&item.value));
                let items: Vec<_> = items.collect();
                self.with_globs_expanded(&items)
            }
        };
        if assignment.append {
            values.splice(..0, self.variable(name));
            if matches!(assignment.value, AssignmentValue::Scalar(_)) {
                let text = Word::joined(&values, "");
                let is_short = text.len() <= limits::COMMAND_BYTES;
                self.steps += text.len() / limits::COMMAND_BYTES_PER_STEP;
                values = vec![if is_short {
                    Word::new(text)
                } else {
                    Word::unknown()
                }];
            }
        }
        self.set(name, values);
    }

    fn connect(&mut self, redirect: &IoRedirect, redirections: &mut Redirections) {
        let (descriptor, appends, files) = match redirect {
            IoRedirect::HereDocument(_, document) => {
                redirections.input = Stream::exact(self.here_document(document));
                return;
            }
            IoRedirect::HereString(_, word) => {
                let words = self.unsplit(&word.value);
                redirections.input = Stream::exact(Word::joined(&words, "\n") + "\n");
                return;
            }
            IoRedirect::OutputAndError(word, appends) => (None, *appends, self.fields(&word.value)),
            IoRedirect::File(descriptor, direction, target) => {
                let files = match target {
                    Target::Filename(word) => self.fields(&word.value),
                    Target::ProcessSubstitution(_, group) => vec![self.substitution(group)],
                    Target::Fd(_) | Target::Duplicate(_) => return,
                };
                if matches!(direction, Direction::Read) {
                    redirections.input = self.read(&files);
                    return;
                }
                let replaces = matches!(direction, Direction::Write | Direction::Clobber);
                (*descriptor, !replaces, files)
            }
        };
        redirections
            .outputs
            .extend(files.into_iter().map(|file| OutputFile {
                file,
                appends,
                is_stdout: descriptor.is_none_or(|number| number == STDOUT),
            }));
    }

    /// Writes `printed` to where it is redirected, and returns what is left for the pipe.
    fn drain(&mut self, printed: Stream, redirections: &Redirections) -> Stream {
        for output in &redirections.outputs {
            match output.is_stdout {
                true => self.store(&output.file, &printed, output.appends),
                false => self.store(&output.file, &Stream::default(), output.appends),
            }
        }
        match redirections.outputs.iter().any(|output| output.is_stdout) {
            true => Stream::empty(),
            false => printed,
        }
    }
}

impl Redirections {
    fn new(input: Stream) -> Self {
        Self {
            input,
            outputs: Vec::new(),
        }
    }
}

/// What each round of a loop reads from `input`. There is at least one round.
fn lines_of(input: &Stream) -> Vec<Stream> {
    let lines: Vec<_> = if input.is_exact {
        let texts = input.text.lines().take(limits::SNAPSHOT_FILES);
        texts.map(|line| Stream::exact(line.to_owned())).collect()
    } else {
        let files = input.files.iter().cloned();
        files.map(|file| Stream::listing(vec![file])).collect()
    };
    if lines.is_empty() {
        vec![Stream::default()]
    } else {
        lines
    }
}
