use super::{EXTENSIONS, PYTHON};
use crate::checks::tools::{Purpose, Signs, Tool, by_file, diagnose_files, list_files};

pub static LINTER: Tool = Tool {
    id: "ruff",
    purpose: Purpose::Diagnostics,
    ecosystem: &PYTHON,
    command: "ruff check --no-fix --no-fix-only --force-exclude --no-cache --output-format json",
    extensions: EXTENSIONS,
    signs: Signs {
        files: "ruff.toml .ruff.toml",
        sections: &[("pyproject.toml", "[tool.ruff")],
        words: &["ruff check", "ruff-check", "ruff", "astral-sh/ruff-action"],
    },
    targets: by_file,
    run: diagnose_files,
};

pub static FORMATTER: Tool = Tool {
    id: "ruff-format",
    purpose: Purpose::Formatting(|_, _| "format --no-cache".to_owned()),
    ecosystem: &PYTHON,
    command: "ruff format --check --force-exclude --no-cache",
    extensions: EXTENSIONS,
    signs: Signs {
        files: "",
        sections: &[
            ("pyproject.toml", "[tool.ruff.format"),
            ("pyproject.toml", "format."),
            ("ruff.toml", "[format"),
            ("ruff.toml", "format."),
            (".ruff.toml", "[format"),
        ],
        words: &["ruff format", "ruff-format"],
    },
    targets: by_file,
    run: list_files,
};
