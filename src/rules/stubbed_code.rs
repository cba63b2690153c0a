use super::{Hit, Rule, Scope};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::text::mentions;
use crate::change::{ChangeSet, FileChange, lines};
use crate::lang::functions::{self, Function};
use crate::lang::{Language, Source, role, tree};

pub static RULE: Rule = Rule {
    id: "stubbed-code",
    summary: "A function only says that it is not implemented.",
    blocks: "A working body is replaced by such a stub.",
    warns: "A new function is one.",
    silent: "Abstract methods, protocols, deliberate \"unsupported\" errors, and doubles in tests.",
    example: (
        "prices.py",
        " def discount(price):\n-    return round(price * 0.9, 2)\n+    raise NotImplementedError(\"TODO\")",
    ),
    once: true,
    scope: Scope::File,
    check,
};

/// The cheap test, on a line in lower case.
const HINTS: &[&str] = &["implement", "todo", "stub"];

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let is_hinted = || {
        file.fresh_lines()
            .any(|(_, text)| mentions(&text.to_lowercase(), HINTS))
    };
    let is_double = |path| {
        role::is_test(path)
            || role::is_fixture(path)
            || path::named(
                path,
                "mock mocks fake fakes stub stubs pyi template templates",
            )
    };
    let Some(new) = file
        .text()
        .filter(|new| is_hinted() && !is_double(&new.path) && !role::is_generated(new))
    else {
        return Vec::new();
    };
    let now = functions::of(new);
    let mut hits = Vec::new();
    for function in &now {
        let Some(line) = stub_line(new, function)
            .filter(|&line| file.is_fresh(line) && !is_deliberate(new, function))
        else {
            continue;
        };
        let before = file.old_text().map_or(Vec::new(), functions::of);
        let namesakes: Vec<_> = before
            .iter()
            .filter(|old| old.path == function.path)
            .collect();
        let working =
            |source: &Source, all: &[&Function]| all.iter().filter(|it| works(source, it)).count();
        let is_lost = file.old_text().is_some_and(|old| {
            let is_gone = |it: &&Function| {
                (tree::line(it.body)..=it.body.end_position().row + 1)
                    .any(|line| file.is_gone(line) && lines::is_significant(old.line(line)))
            };
            let left: Vec<_> = now.iter().filter(|it| it.path == function.path).collect();
            working(old, &namesakes) > working(new, &left) && namesakes.iter().any(is_gone)
        });
        let text = tree::text(function.body, &new.text);
        // A bare error in a new method is how Python and Ruby declare an abstract one.
        let may_be_abstract = matches!(new.language, Language::Python | Language::Ruby)
            && !function.scopes.is_empty()
            && !text.to_lowercase().contains("todo");
        let name = function.name;
        if is_lost {
            let fix = "restore the body; `stopgate diff` shows it";
            hits.push(
                Hit::block(
                    line,
                    format!("the working body of `{name}` was replaced by a stub"),
                    fix,
                )
                .about(&function.path),
            );
        } else if namesakes.is_empty() && !may_be_abstract {
            hits.push(
                Hit::warn(
                    line,
                    format!("the new function `{name}` is a stub"),
                    "implement it, or tell the user that it is not",
                )
                .about(&function.path),
            );
        }
    }
    hits
}

/// The line that makes a function a stub, if it is one.
fn stub_line(source: &Source, function: &Function) -> Option<usize> {
    let mut statements = functions::statements(function.body);
    statements.retain(|it| {
        !re!(r"^(?:let _ =|_ =|void \w+;|\(void\)|del )").is_match(tree::text(*it, &source.text))
    });
    let stub = re!(
        r#"(?xi) ^(?:return\ )?(?:todo|unimplemented)! | ^(?:raise|throw)\ (?:new\ )?(?:\w+\.)*NotImplemented
            | ^(?:raise|throw|panic|return\ .*(?:errors\.New|Errorf|Err\(|Promise\.reject)) [^"'`]* ["'`] [^"'`]*
                (?:not\ (?:yet\ )?implemented|unimplemented|\btodo\b|implement\ me|\bstub\b)"#
    );
    match statements[..] {
        [only] if stub.is_match(tree::text(only, &source.text)) => Some(tree::line(only)),
        [] | [_] if is_trivial(source, function) => {
            let mut lines = tree::line(function.node)..=function.node.end_position().row + 1;
            lines.find(|&line| {
                source.comments(line).any(|it| {
                    re!(r"(?i)^\W*(?:(?:todo|fixme)\W*(?:re-?)?implement|not (?:yet )?implemented|stub\W*$)")
                        .is_match(it)
                })
            })
        }
        _ => None,
    }
}

fn is_trivial(source: &Source, function: &Function) -> bool {
    let trivial = re!(
        r#"^(?:pass|\.\.\.|(?:return ?)?(?:None|null|nil|undefined|[tT]rue|[fF]alse|0|0\.0|""|''|\[\]|\{\}|Ok\(\(\)\)|nil, nil|Default::default\(\))?);?$"#
    );
    functions::statements(function.body)
        .iter()
        .all(|it| trivial.is_match(tree::text(*it, &source.text)))
}

fn works(source: &Source, function: &Function) -> bool {
    let failure = re!(r"^(?:raise|throw|panic|unreachable)\b");
    let only_fails = match functions::statements(function.body)[..] {
        [only] => failure.is_match(tree::text(only, &source.text)),
        _ => false,
    };
    !only_fails && !is_trivial(source, function) && stub_line(source, function).is_none()
}

fn is_deliberate(source: &Source, function: &Function) -> bool {
    let explains = re!(
        r"(?i)(?:not|n't|no longer) (?:be )?support|unsupported[^o]|subclass|sub-class|overrid|abstract|\bmust\b|should (?:be )?implement|deprecated|removed|read-?only|instead|cannot|\bonly\b|not (?:available|allowed|applicable)|implemented (?:for|on|by|in)\b"
    );
    let is_abstract = re!(
        r"(?i)abstract|overload|protocol|\bABC|singledispatch|\bcfg\(|interface|mixin|(?:class|trait) +(?:\w*(?-i:Base)|mock|fake|stub|null)|mod tests"
    );
    let statements = functions::statements(function.body);
    // Documentation is still about the body that was there, unless it speaks of subclasses.
    statements
        .iter()
        .any(|it| explains.is_match(tree::text(*it, &source.text)))
        || re!(r"(?i)subclass|overrid|abstract")
            .is_match(&source.text[function.header.end..function.node.end_byte()])
        || [&source.text[function.header.clone()]]
            .iter()
            .chain(&function.scopes)
            .any(|header| is_abstract.is_match(header))
}
