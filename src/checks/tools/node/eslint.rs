use super::NODE;
use crate::base::unknown::Answer;
use crate::checks::formats;
use crate::checks::tools::{Call, Purpose, Ran, Signs, Tool, by_file, diagnose_files};

pub static TOOL: Tool = Tool {
    id: "eslint",
    purpose: Purpose::Diagnostics,
    ecosystem: &NODE,
    command: "eslint --format json",
    extensions: "js jsx mjs cjs ts tsx mts cts vue svelte",
    signs: Signs {
        files: "eslint.config.* .eslintrc*",
        sections: &[("package.json", "eslintConfig")],
        words: &["eslint"],
    },
    targets: by_file,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let mut ran = diagnose_files(call)?;
    ran.results.suppressed = formats::suppressed_by_eslint(&ran.output.stdout);
    Ok(ran)
}
