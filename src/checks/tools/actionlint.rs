use super::{Purpose, STANDALONE, Scope, Signs, Tool, diagnose_files};
use crate::base::path;
use crate::checks::survey::{Survey, WORKFLOWS};

pub static TOOL: Tool = Tool {
    id: "actionlint",
    purpose: Purpose::Diagnostics,
    ecosystem: &STANDALONE,
    command: "actionlint -oneline -no-color",
    extensions: "yml yaml",
    signs: Signs {
        files: "actionlint.yaml actionlint.yml",
        sections: &[],
        words: &[
            "actionlint",
            "rhysd/actionlint",
            "reviewdog/action-actionlint",
        ],
    },
    scopes,
    run: diagnose_files,
};

fn scopes(tool: &Tool, survey: &Survey, touched: &[&str]) -> Vec<Scope> {
    let mut files = Vec::new();
    for &file in touched {
        if path::folder(file) == WORKFLOWS && tool.reads(file) && survey.home(tool, file).is_some()
        {
            files.push(file.to_owned());
        }
    }
    if files.is_empty() {
        return Vec::new();
    }
    vec![Scope {
        files,
        ..Scope::default()
    }]
}
