use super::{Purpose, STANDALONE, Signs, Tool, by_file, diagnose_files};

pub static TOOL: Tool = Tool {
    id: "shellcheck",
    purpose: Purpose::Diagnostics,
    ecosystem: &STANDALONE,
    command: "shellcheck --external-sources --format json1",
    extensions: "sh bash",
    signs: Signs {
        files: ".shellcheckrc shellcheckrc",
        sections: &[],
        words: &["shellcheck", "ludeeus/action-shellcheck"],
    },
    targets: by_file,
    run: diagnose_files,
};
