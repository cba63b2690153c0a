//! Shell text as the list of commands that have to succeed, one after another.

use brush_parser::ast::{
    AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, Pipeline,
    SeparatorOperator, SimpleCommand,
};

use crate::base::ascii::re;
use crate::lang::shell_syntax;

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// The word as it is written, which is how it is run.
    pub raw: String,
    /// The word without its quotes.
    pub value: String,
}

pub enum Statement {
    /// A line that only changes the shell's own state, such as `export TZ=UTC`.
    Setting(String),
    /// `cd` or `pushd`, with the way to the folder.
    EnterFolder(String),
    /// `cd -` or `popd`.
    LeaveFolder,
    /// Commands whose failure the text lets pass, as with `|| true`.
    Forgiven(String),
    Command(Simple),
    Subshell(Vec<Statement>),
    /// A loop, a conditional or the like, which can only be run as a whole.
    Compound(String),
}

pub struct Simple {
    /// The words of the command, or of the first command of its pipeline.
    pub words: Vec<Word>,
    /// The whole pipeline, with its redirections.
    pub text: String,
    /// How many lines of the text come before the command.
    pub lines_before: usize,
    pub is_piped: bool,
    pub is_in_background: bool,
}

impl Statement {
    /// Whether the statement does more than print, or change the shell's own state.
    pub fn does_work(&self) -> bool {
        match self {
            Self::Command(simple) => !simple.text.starts_with("echo"),
            Self::Subshell(_) | Self::Compound(_) | Self::Forgiven(_) => true,
            Self::Setting(_) | Self::EnterFolder(_) | Self::LeaveFolder => false,
        }
    }
}

impl Word {
    pub fn new(raw: &str) -> Self {
        Self {
            raw: raw.to_owned(),
            value: brush_parser::unquote_str(raw),
        }
    }

    pub fn is_assignment(&self) -> bool {
        re!(r"^\w+=").is_match(&self.raw)
    }

    pub fn is_computed(&self) -> bool {
        !self.raw.starts_with('\'') && self.raw.contains(['$', '`'])
    }
}

/// The variables at the start of a command, and the words after them.
pub fn split_assignments(words: &[Word]) -> (&[Word], &[Word]) {
    words.split_at(words.iter().take_while(|word| word.is_assignment()).count())
}

pub fn values(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.value.as_str()).collect()
}

pub fn text_of(words: &[Word]) -> String {
    Vec::from_iter(words.iter().map(|word| word.raw.as_str())).join(" ")
}

/// A plain `command` with the shell lines `exports` before it. The command's own variables are set
/// first, so that those lines add to them and are not overridden by them.
pub fn with_exports(exports: &str, command: &str) -> String {
    if exports.is_empty() {
        return command.to_owned();
    }
    let words = words_of(command);
    let (variables, rest) = split_assignments(&words);
    let mut lines = Vec::from_iter(variables.iter().map(|word| format!("export {}", word.raw)));
    lines.extend([exports.to_owned(), text_of(rest)]);
    lines.join("\n")
}

/// The words of a text that is one plain command.
pub fn words_of(text: &str) -> Vec<Word> {
    match parse(text).unwrap_or_default().pop() {
        Some(Statement::Command(simple)) => simple.words,
        _ => Vec::new(),
    }
}

/// `None` when the shell would not take the text.
pub fn parse(text: &str) -> Option<Vec<Statement>> {
    let program = shell_syntax::parse(&text.replace("\r\n", "\n")).ok()?;
    Some(program.complete_commands.iter().flat_map(of_list).collect())
}

fn of_list(list: &CompoundList) -> Vec<Statement> {
    let mut statements = Vec::new();
    for item in &list.0 {
        let is_in_background = matches!(item.1, SeparatorOperator::Async);
        let text = item.0.to_string().trim().to_owned();
        if let Some(guarded) = of_condition(&text).filter(|_| !item.0.additional.is_empty()) {
            statements.push(guarded);
            continue;
        }
        let mut chain = of_pipeline(&item.0.first, is_in_background);
        for next in &item.0.additional {
            match next {
                AndOr::And(pipeline) => chain.extend(of_pipeline(pipeline, is_in_background)),
                AndOr::Or(rescue) if forgives(&rescue.to_string()) => {
                    chain = vec![Statement::Forgiven(text.clone())]
                }
                AndOr::Or(_) => {}
            }
        }
        statements.extend(chain);
    }
    statements
}

/// A list that starts with a condition, as `test -f .env || cp example .env` does, is kept in one
/// piece.
fn of_condition(text: &str) -> Option<Statement> {
    if !re!(r"^(?:test|\[\[?) ").is_match(text) {
        return None;
    }
    Some(
        match re!(r"(?:&&|\|\|) (?:export |source |\. |\w+=)").is_match(text) {
            true => Statement::Setting(text.to_owned()),
            false => Statement::Compound(text.to_owned()),
        },
    )
}

/// Whether a command after `||` lets the failure before it pass.
fn forgives(rescue: &str) -> bool {
    re!(r"^(?:true|:|exit 0|echo .*)$").is_match(rescue.trim())
}

fn of_pipeline(pipeline: &Pipeline, is_in_background: bool) -> Vec<Statement> {
    let text = pipeline.to_string().trim().to_owned();
    let is_piped = pipeline.seq.len() > 1;
    let statement = match pipeline.seq.first().filter(|_| !pipeline.bang) {
        Some(Command::Simple(command)) => {
            let location = command
                .word_or_name
                .as_ref()
                .and_then(|word| word.loc.as_ref());
            return Vec::from_iter(of_simple(Simple {
                words: words_in(command),
                lines_before: location.map_or(0, |span| span.start.line - 1),
                text,
                is_piped,
                is_in_background,
            }));
        }
        Some(Command::Compound(CompoundCommand::BraceGroup(group), _)) if !is_piped => {
            return of_list(&group.list);
        }
        Some(Command::Compound(CompoundCommand::Subshell(inner), _)) if !is_piped => {
            Statement::Subshell(of_list(&inner.list))
        }
        Some(Command::Function(_)) => Statement::Setting(text),
        // A conditional that only sets variables, or guards what follows, stays in front of that.
        _ if text.starts_with("if") && text.lines().all(starts_no_program) => {
            Statement::Setting(text)
        }
        _ => Statement::Compound(text),
    };
    vec![statement]
}

fn of_simple(simple: Simple) -> Option<Statement> {
    Some(match values(&simple.words)[..] {
        ["cd", "-"] | ["popd"] => Statement::LeaveFolder,
        ["cd" | "pushd", route] => Statement::EnterFolder(route.to_owned()),
        // The project's environment is on the PATH anyway, under whatever name it has here.
        ["source" | ".", file] if file.ends_with("/activate") => return None,
        [
            "export" | "source" | "." | "unset" | "ulimit" | "shopt" | "declare" | "readonly",
            ..,
        ]
        | [":", _, ..]
        | ["set", "-a" | "+a"]
        | ["set", _, "allexport"] => Statement::Setting(simple.text),
        _ => Statement::Command(simple),
    })
}

fn starts_no_program(line: &str) -> bool {
    re!(r"^\s*(?:(?:el)?if (?:! *)?(?:\[|test |command |type |which )|(?:then|else|fi|export|echo|printf|exit)\b|\w+=|$)")
        .is_match(line)
        && !re!(r"^\s*(?:el)?if .*\$\(").is_match(line)
}

fn words_in(command: &SimpleCommand) -> Vec<Word> {
    let word_of = |item: &Item| match item {
        Item::Word(word) | Item::AssignmentWord(_, word) => Some(Word::new(&word.value)),
        Item::ProcessSubstitution(..) => Some(Word::new(&item.to_string())),
        Item::IoRedirect(_) => None,
    };
    let mut words = Vec::from_iter(
        command
            .prefix
            .iter()
            .flat_map(|items| &items.0)
            .filter_map(word_of),
    );
    words.extend(
        command
            .word_or_name
            .iter()
            .map(|word| Word::new(&word.value)),
    );
    words.extend(
        command
            .suffix
            .iter()
            .flat_map(|items| &items.0)
            .filter_map(word_of),
    );
    words
}
