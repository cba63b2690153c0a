use super::{BY_MANIFEST, GO};
use crate::checks::tools::{Purpose, Tool, by_file, list_files};

pub static TOOL: Tool = Tool {
    id: "gofmt",
    purpose: Purpose::Formatting(|_, _| "-w".to_owned()),
    ecosystem: &GO,
    command: "gofmt -l",
    extensions: "go",
    signs: BY_MANIFEST,
    targets: by_file,
    run: list_files,
};
