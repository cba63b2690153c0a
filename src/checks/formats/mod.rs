//! Reading what tools print. Paths stay as the tool gives them.

pub mod failure;
mod json;
pub mod junit;
pub mod listing;
mod text;

use serde_json::Value;

pub use json::{items, suppressed_by_eslint};

use super::results::{Diagnostic, Severity};
use crate::base::ascii::re;

/// The diagnostics in one stream of a tool's output, whatever their format.
pub fn diagnostics(output: &str) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut reader = text::Reader::default();
    let mut rest = output.trim_start_matches('\u{feff}');
    while !rest.is_empty() {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        if rest.starts_with(['{', '['])
            && let Some(Ok(value)) = values.next()
        {
            found.extend(json::diagnostics(&value));
            rest = &rest[values.byte_offset()..];
            continue;
        }
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        found.extend(reader.read(line.trim_end()));
        rest = after;
    }
    found.sort();
    found.dedup();
    found
}

/// For a format that does not say whether the tool went on.
fn severity_of(message: &str) -> Severity {
    let may_hide = re!(
        r"(?xi) syntax | pars(?:e|ing)\ error | \bE0\d{3}\b | \bTS(?:1\d{3}|2307)\b
            | import-not-found | unresolved.(?:import|reference) | MissingImports | cannot\ find"
    );
    if re!(r"(?i)^warn(?:ing)?\b").is_match(message) {
        Severity::Warning
    } else if may_hide.is_match(message) {
        Severity::Hiding
    } else {
        Severity::Error
    }
}

/// The name of the rule that a message is of, if it gives one.
pub fn rule_of(message: &str) -> Option<&str> {
    re!(r"\b([A-Z]{1,4}\d{3,5})\b|\[([\w:/-]+)\]|^([\w@:/()-]*[-/_:A-Z][\w@:/()-]*): ")
        .first(message)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str) -> Vec<String> {
        let found = diagnostics(output).into_iter();
        found
            .map(|one| format!("{}|{}:{}", one.origin, one.path, one.line))
            .collect()
    }

    #[test]
    fn each_default_format_gives_its_place() {
        for output in [
            "a/b.x:7:2: no good",
            "vet: a/b.x:7:2: no good",
            "  a/b.x:7:2 - error: no good (reportIt)",
            "a/b.x(7,2): error TS1: no good",
            "a/b.x(7): error C2065: no good",
            "error[rule]: no good\n --> a/b.x:7:2",
            "  x eslint(rule): no good\n   ,-[a/b.x:7:2]",
            "a/b.x:7:2 lint/style/rule  FIXABLE  ━━━━━━━━",
            "a/b.x\n  7:2  error  no good  rule\n\n1 problem",
            "a/b.x\n7:2  Error: no good  rule",
            "a/b.x:7:2\nType error: no good",
            "In a/b.x line 7:\necho $a\n     ^-- SC2086 (info): no good",
            "[ERROR] a/b.x:[7,2] no good",
            "e: file://a/b.x:7:2 no good",
            "e: a/b.x: (7, 2): no good",
            "::error title=rule,file=a/b.x,line=7,endLine=8::no good",
        ] {
            assert_eq!(read(output), ["|a/b.x:7"], "{output}");
        }
    }

    #[test]
    fn a_task_runner_names_the_origin() {
        for (output, origin) in [
            (
                "packages/app typecheck: b.x(7,2): error TS1: no",
                "packages/app",
            ),
            (
                "@shop/app:lint: b.x\n@shop/app:lint:   7:2  error  no  rule",
                "@shop/app",
            ),
            ("[check] b.x:7:2: no", "check"),
            ("make[1]: Entering directory '/p/app'\nb.x:7: no", "/p/app"),
            ("> @shop/app@1.0.0 lint\n> lint\n\nb.x:7: no", "@shop/app"),
        ] {
            assert_eq!(read(output), [format!("{origin}|b.x:7")], "{output}");
        }
    }

    #[test]
    fn remarks_and_times_are_no_diagnostics() {
        assert!(
            read("b.x:7: note: see here\nstarted at 10:15:20\n  7:2  error  no file").is_empty()
        );
    }
}
