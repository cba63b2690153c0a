//! The output of a formatter that only checks: the files that it would change.

use serde_json::Value;

use super::items;
use crate::base::ascii::re;
use crate::checks::results::{Diagnostic, Results, Severity, UnformattedFile};

/// Any line may be a name, so only those that turn out to be files count.
pub fn read(output: &str) -> Results {
    let unparsed = re!(
        r"^(?:\[error\] |error: (?:cannot format|Failed to parse):? )(.+?\.\w+):|^(.+\.go):\d+:\d+: "
    );
    let listed = re!(
        r"^(?:[Ww]ould reformat:? |\[warn\] | *--> |Diff in |ERROR: )?(.+?)(?::\d+(?::\d+)?:?| at line \d+:| format ━.*| Imports are incorrectly .*|:\d+:\d+: \w+: code should be clang-formatted.*| \(\d+ms\))?$"
    );
    let place = re!(r"^ *--> .+:(\d+):\d+$");
    let mut results = Results::default();
    for line in output.lines() {
        if let Some(path) = unparsed.first(line) {
            let found = Diagnostic::new(path, 1, "it cannot be parsed", Severity::Hiding);
            results.diagnostics.push(found);
        } else if let Some(path) = listed.first(line) {
            results.unformatted.push(UnformattedFile {
                path: path.to_owned(),
                line: place.first(line).and_then(|number| number.parse().ok()),
            });
        }
    }
    results
}

/// The JSON report of PHP CS Fixer, and of Pint.
pub fn php_cs_fixer(report: &str) -> Results {
    let report: Value = serde_json::from_str(report).unwrap_or_default();
    let names = items(&report["files"]).filter_map(|file| file.get("name").or(file.get("path")));
    Results {
        unformatted: Vec::from_iter(names.filter_map(Value::as_str).map(UnformattedFile::new)),
        ..Results::default()
    }
}
