use super::NODE;
use crate::checks::tools::{Purpose, Signs, Tool, by_file, diagnose_files};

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
    scopes: by_file,
    run: diagnose_files,
};
