use super::{GO, affected_packages, run_on_packages};
use crate::base::unknown::Answer;
use crate::checks::results::Severity;
use crate::checks::tools::{Call, Purpose, Ran, Signs, Tool};

pub static TOOL: Tool = Tool {
    id: "golangci-lint",
    purpose: Purpose::Diagnostics,
    ecosystem: &GO,
    command: "golangci-lint run --fix=false --max-issues-per-linter=0 --max-same-issues=0 \
        --uniq-by-line=false --allow-parallel-runners",
    extensions: "go",
    signs: Signs {
        files: ".golangci.*",
        sections: &[],
        words: &["golangci-lint", "golangci/golangci-lint-action"],
    },
    targets: affected_packages,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let Some(output) = run_on_packages(call)? else {
        return Ok(Ran::nothing_to_check());
    };
    let mut ran = Ran::with_diagnostics(output);
    // Code that does not compile is `go-vet`'s to report, and no linter has seen it.
    if ran.output.stdout.contains("(typecheck)") {
        ran.results.diagnostics.retain(|found| {
            !found.message.contains("# ") && !found.message.contains("could not import")
        });
        for found in &mut ran.results.diagnostics {
            found.severity = Severity::Fatal;
        }
    }
    Ok(ran)
}
