use super::{BY_MANIFEST, GO, affected_packages, build_errors, run_on_packages};
use crate::base::unknown::Answer;
use crate::checks::formats;
use crate::checks::results::{Results, Severity};
use crate::checks::tools::{Call, Purpose, Ran, Tool};

pub static TOOL: Tool = Tool {
    id: "go-vet",
    purpose: Purpose::Diagnostics,
    ecosystem: &GO,
    command: "go vet",
    extensions: "go",
    signs: BY_MANIFEST,
    targets: affected_packages,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let Some(output) = run_on_packages(call)? else {
        return Ok(Ran::nothing_to_check());
    };
    let mut found = Vec::new();
    // Below `# PACKAGE` stand the compiler's errors, and below `# [PACKAGE]` those of vet itself.
    let mut is_compiler = false;
    for line in output.stderr.lines() {
        if line.starts_with("# ") {
            is_compiler = !line.starts_with("# [");
        } else if line.starts_with("vet: ") || is_compiler || fails_to_load(line) {
            found.extend(build_errors(line));
        } else {
            found.extend(formats::diagnostics(line));
        }
    }
    // vet gives only a package's first error, and the compiler may give the same again.
    found.sort();
    found.dedup_by(|one, other| {
        (&one.path, one.line) == (&other.path, other.line) && one.severity == Severity::Fatal
    });
    Ok(Ran::new(Results::of(found), output))
}

fn fails_to_load(line: &str) -> bool {
    let causes = [
        "no required module provides",
        "is not in std",
        "import cycle",
        "expected ",
    ];
    crate::base::text::mentions(line, &causes)
}
