use super::{Hit, Rule, Scope};
use crate::base::ascii::{Ascii, re};
use crate::base::text::mentions;
use crate::change::{ChangeSet, FileChange};
use crate::lang::{Language, Source, role, tree};

pub static RULE: Rule = Rule {
    id: "debugger",
    summary: "A breakpoint is left in the code, where it stops or slows every run.",
    blocks: "`debugger`, `breakpoint()`, `pdb.set_trace()`, `binding.pry`, `dbg!`, `Debugger.Break()`, \
        `runtime.Breakpoint()` and their like.",
    warns: "",
    silent: "Prints and logging, the same words in comments, strings and documents, and a file's own \
        function of that name.",
    example: (
        "cart.py",
        " def count(cart):\n+    breakpoint()\n     return len(cart)",
    ),
    once: true,
    scope: Scope::Lines,
    check,
};

const WORDS: &[&str] = &[
    "ebugger",
    "reakpoint",
    "set_trace",
    "pry",
    "irb",
    "byebug",
    "binding.b",
    "dbg",
    "embed",
    "pu.db",
];

fn breakpoint(language: Language) -> Option<&'static Ascii> {
    Some(match language.family() {
        Language::JavaScript => re!(r"\bdebugger\b"),
        Language::Python => re!(
            r"(?:^|[^\w.])(breakpoint|set_trace|(?:builtins\.breakpoint|sys\.breakpointhook|debugpy\.breakpoint|IPython\.embed)|(?:\w*pu?db\w*|__import__\( *\)|Pdb\(\))\.set_trace)\s*\("
        ),
        Language::Ruby => re!(
            r"(?:^|[^\w.:@$])(binding\.(?:pry|irb|break|b|remote_pry|pry_remote))\b|(?:^|;)\s*(byebug|debugger)\s*(?:$|;|if\b|unless\b)"
        ),
        Language::Rust => re!(r"\b(dbg!)\s*[(\[{]"),
        Language::Go => re!(r"\b(runtime\.Breakpoint)\(\)"),
        Language::CSharp => re!(r"\b(Debugger\.(?:Break|Launch))\(\)"),
        _ => return None,
    })
}

fn check(file: &FileChange, _: &ChangeSet) -> Vec<Hit> {
    let mut hits = Vec::new();
    let Some(source) = file.text() else {
        return hits;
    };
    for (line, _) in file.fresh_lines().filter(|(_, text)| mentions(text, WORDS)) {
        let Some(pattern) = breakpoint(source.language) else {
            break;
        };
        let code = source.code(line);
        if let Some((_, name)) = pattern
            .all(&code)
            .find(|&(column, name)| stops(source, line, column, name))
            && !role::is_generated(source)
            && !role::is_fixture(&source.path)
        {
            let name = if name.starts_with("__import__") {
                "set_trace"
            } else {
                name
            };
            hits.push(Hit::block(
                line,
                format!("`{name}` is left in the code"),
                "remove it",
            ));
        }
    }
    hits
}

/// Whether the name means the debugger here, and not a property or the file's own definition.
fn stops(source: &Source, line: usize, column: usize, name: &str) -> bool {
    let text = source.text.as_str();
    match name {
        _ if source.language.family() == Language::JavaScript => {
            let at = source.line_range(line).start + column;
            let node = source
                .tree()
                .and_then(|root| root.descendant_for_byte_range(at, at + name.len()));
            node.is_some_and(|node| {
                tree::ancestors(node)
                    .take(1)
                    .any(|it| it.kind() == "debugger_statement")
            })
        }
        "breakpoint" => {
            !source.facts().bound.contains(name) && !source.line(line).contains("def breakpoint")
        }
        "set_trace" => {
            re!(r"from [\w.]*(?:pu?db|debugger)\w* import .*\bset_trace\b").is_match(text)
        }
        "dbg!" => !text.contains("macro_rules! dbg "),
        "debugger" => {
            !re!(r"def debugger\b|\bdebugger *=[^=]|let\(:debugger\)|attr_\w+ .*:debugger")
                .is_match(text)
        }
        _ => true,
    }
}
