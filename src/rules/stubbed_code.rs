use super::{Check, Example, Hit, Rule, Scope, Trait};
use crate::base::ascii::{Ascii, re};
use crate::base::text::{mentions, words};
use crate::change::{FileChange, lines};
use crate::lang::functions::{self, Function};
use crate::lang::role::Role;
use crate::lang::{Feature, Source, tree};

pub static RULE: Rule = Rule {
    id: "stubbed-code",
    summary: "A function only says that it is not implemented.",
    blocks: "A working body was replaced by a stub, such as `todo!()` or a \"not implemented\" \
        error.",
    warns: "A new function is a stub. A working body was replaced by a \"not implemented\" error \
        whose message does not say that work is unfinished, and which may therefore be \
        deliberate.",
    silent: "The function is an abstract method or part of a protocol, or its error says that the \
        operation is unsupported.",
    example: Example {
        path: "prices.py",
        diff: " def discount(price):\n-    return round(price * 0.9, 2)\n+    raise NotImplementedError(\"TODO\")",
    },
    scope: Scope::File,
    skips: &[Role::Fixture, Role::TestOrMock, Role::Generated],
    traits: &[
        Trait::AnnouncedBy {
            verbs: "stub placeholder",
            noun: "",
        },
        Trait::BlocksOnce,
    ],
    check: Check::Text(check),
};

/// A prefilter: in lower case, the line of every stub contains one of these texts.
const HINTS: &[&str] = &["implement", "todo", "stub"];

/// A language's own error for code that is not implemented. The group holds its arguments.
static NOT_IMPLEMENTED: &Ascii = re!(
    r"(?xis) ^(?: (?:return\ )?unimplemented! | (?:raise|throw)\ (?:new\ )?(?:\w+\.)*NotImplemented\w* )
    (?:\.new)? (.*)"
);
/// Matches a message which says that work remains to be done.
static UNFINISHED: &Ascii =
    re!(r"(?i)not (?:yet )?implemented|unimplemented|\btodo\b|implement me|\bstub\b");

fn check(file: &FileChange, new: &Source) -> Vec<Hit> {
    let mut hits = Vec::new();
    if !file
        .fresh_lines()
        .any(|(_, text)| mentions(&text.to_lowercase(), HINTS))
    {
        return hits;
    }
    for function in functions::of(new) {
        let Some(line) = stub_line(new, &function) else {
            continue;
        };
        if !file.is_fresh(line) || is_deliberate(new, &function) {
            continue;
        }
        let name = function.name;
        let existed = file
            .old_text()
            .is_some_and(|old| !namesakes(old, &function).is_empty());
        let hit = if lost_working_body(file, new, &function) {
            let message = format!("the working body of `{name}` was replaced by a stub");
            if gives_own_reason(new, &function) {
                let fix = "restore the body, unless callers are meant to get this error";
                Hit::warn(line, message, fix)
            } else {
                Hit::block(line, message, "restore the body; `stopgate diff` shows it")
            }
        } else if !existed && !may_be_abstract(new, &function) {
            let message = format!("the new function `{name}` is a stub");
            Hit::warn(
                line,
                message,
                "implement it, or tell the user that it is not",
            )
        } else {
            continue;
        };
        hits.push(hit.about(&function.path));
    }
    hits
}

/// The functions of `source` with the same name in the same scope.
fn namesakes<'s>(source: &'s Source, function: &Function) -> Vec<Function<'s>> {
    let mut all = functions::of(source);
    all.retain(|other| other.path == function.path);
    all
}

fn lost_working_body(file: &FileChange, new: &Source, function: &Function) -> bool {
    let Some(old) = file.old_text() else {
        return false;
    };
    let (before, now) = (namesakes(old, function), namesakes(new, function));
    let worked = before.iter().filter(|was| works(old, was)).count();
    let work = now.iter().filter(|namesake| works(new, namesake)).count();
    let mut old_lines = before.iter().flat_map(|was| tree::lines(was.body));
    worked > work
        && old_lines.any(|line| file.is_gone(line) && lines::is_significant(old.line(line)))
}

fn statements<'s>(source: &'s Source, function: &Function) -> Vec<&'s str> {
    let nodes = functions::statements(source, function.body);
    nodes
        .into_iter()
        .map(|node| tree::text(node, &source.text))
        .collect()
}

/// The line that makes a function a stub, if it is one.
fn stub_line(source: &Source, function: &Function) -> Option<usize> {
    let discards_argument = re!(r"^(?:let _ =|_ =|void \w+;|\(void\)|del )");
    let mut nodes = functions::statements(source, function.body);
    nodes.retain(|&node| !discards_argument.is_match(tree::text(node, &source.text)));
    match nodes[..] {
        [only] if is_stub_statement(tree::text(only, &source.text)) => Some(tree::line(only)),
        [] | [_] if is_trivial(source, function) => {
            tree::lines(function.node).find(|&line| source.comments(line).any(is_stub_comment))
        }
        _ => None,
    }
}

fn is_stub_statement(text: &str) -> bool {
    let with_message = re!(
        r#"(?xi) ^(?:raise|throw|panic|return\ .*(?:errors\.New|Errorf|Err\(|Promise\.reject))
        [^"'`]* ["'`] ([^"'`]*)"#
    );
    re!(r"(?i)^(?:return )?todo!").is_match(text)
        || NOT_IMPLEMENTED.is_match(text)
        || with_message
            .first(text)
            .is_some_and(|message| UNFINISHED.is_match(message))
}

/// Whether the function raises "not implemented" with a message that says something else, such as
/// which function to call. Libraries use the error in that way on purpose.
fn gives_own_reason(source: &Source, function: &Function) -> bool {
    let last = statements(source, function).pop().unwrap_or_default();
    let Some(arguments) = NOT_IMPLEMENTED.first(last) else {
        return false;
    };
    // A string of one word only names what is missing.
    let is_label = arguments.contains(['"', '\'']) && words(arguments).count() == 1;
    words(arguments).next().is_some() && !is_label && !UNFINISHED.is_match(arguments)
}

fn is_stub_comment(text: &str) -> bool {
    let stub =
        re!(r"(?i)^\W*(?:(?:todo|fixme)\W*(?:re-?)?implement|not (?:yet )?implemented|stub\W*$)");
    stub.is_match(text)
}

fn is_trivial(source: &Source, function: &Function) -> bool {
    let trivial = re!(
        r#"(?x) ^(?: pass | \.\.\. | (?:return\ ?)? (?: None|null|nil|undefined|[tT]rue|[fF]alse
            |0|0\.0|""|''|\[\]|\{\}|Ok\(\(\)\)|nil,\ nil|Default::default\(\) )? );?$"#
    );
    statements(source, function)
        .iter()
        .all(|text| trivial.is_match(text))
}

fn works(source: &Source, function: &Function) -> bool {
    let only_fails = match statements(source, function)[..] {
        [only] => re!(r"^(?:raise|throw|panic|unreachable)\b").is_match(only),
        _ => false,
    };
    !only_fails && !is_trivial(source, function) && stub_line(source, function).is_none()
}

fn may_be_abstract(source: &Source, function: &Function) -> bool {
    source.language.has(Feature::AbstractMethodsRaise)
        && !function.scopes.is_empty()
        && !tree::text(function.body, &source.text)
            .to_lowercase()
            .contains("todo")
}

fn is_deliberate(source: &Source, function: &Function) -> bool {
    let explanation = re!(
        r"(?xi) (?:not|n't|no\ longer)\ (?:be\ )?support | unsupported[^o] | sub-?class | overrid
            | abstract | \bmust\b | should\ (?:be\ )?implement | deprecated | removed | read-?only
            | instead | cannot | \bonly\b | not\ (?:available|allowed|applicable)
            | implemented\ (?:for|on|by|in)\b"
    );
    let abstraction = re!(
        r"(?xi) abstract | overload | protocol | \bABC | singledispatch | \bcfg\( | interface | mixin
            | (?:class|trait)\ +(?:\w*(?-i:Base)|mock|fake|stub|null) | mod\ tests"
    );
    // The docstring probably describes the old body, so it counts only if it mentions subclasses.
    let body = &source.text[function.header.end..function.node.end_byte()];
    let mut headers = function.scopes.iter().chain([&function.header]);
    statements(source, function)
        .iter()
        .any(|text| explanation.is_match(text))
        || re!(r"(?i)subclass|overrid|abstract").is_match(body)
        || headers.any(|header| abstraction.is_match(&source.text[header.clone()]))
}
