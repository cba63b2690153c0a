use super::{EXTENSIONS, PYTHON, affected_packages};
use crate::checks::tools::{Purpose, Signs, Tool, diagnose_files};

pub static TOOL: Tool = Tool {
    id: "pyright",
    purpose: Purpose::Diagnostics,
    ecosystem: &PYTHON,
    command: "pyright --outputjson",
    extensions: EXTENSIONS,
    signs: Signs {
        files: "pyrightconfig.json",
        sections: &[("pyproject.toml", "[tool.pyright")],
        words: &["pyright"],
    },
    targets: affected_packages,
    run: diagnose_files,
};
