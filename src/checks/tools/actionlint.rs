use super::{Purpose, STANDALONE, Signs, Target, Tool, diagnose_files};
use crate::base::path;
use crate::checks::detector::{Detector, WORKFLOWS};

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
    targets,
    run: diagnose_files,
};

fn targets(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut files = Vec::new();
    for &file in touched {
        if path::folder(file) == WORKFLOWS
            && tool.reads(file)
            && detector.home(tool, file).is_some()
        {
            files.push(file.to_owned());
        }
    }
    if files.is_empty() {
        return Vec::new();
    }
    vec![Target {
        files,
        ..Target::default()
    }]
}
