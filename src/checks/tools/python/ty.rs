use super::{EXTENSIONS, PYTHON, affected_packages};
use crate::checks::tools::{Purpose, Signs, Tool, diagnose_files};

pub static TOOL: Tool = Tool {
    id: "ty",
    purpose: Purpose::Diagnostics,
    ecosystem: &PYTHON,
    command: "ty check --output-format concise",
    extensions: EXTENSIONS,
    signs: Signs {
        files: "ty.toml",
        sections: &[
            ("pyproject.toml", "[tool.ty]"),
            ("pyproject.toml", "[tool.ty."),
        ],
        words: &["ty check", "ty"],
    },
    targets: affected_packages,
    run: diagnose_files,
};
