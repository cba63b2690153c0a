use super::NODE;
use crate::base::path;
use crate::base::unknown::Answer;
use crate::checks::tools::{Call, Purpose, Ran, Signs, Tool, by_file};

pub static TOOL: Tool = Tool {
    id: "prettier",
    purpose: Purpose::Formatting(|_, _| "--write".to_owned()),
    ecosystem: &NODE,
    command: "prettier --list-different --ignore-unknown",
    extensions: "js jsx mjs cjs ts tsx mts cts vue css scss less json md yml yaml",
    signs: Signs {
        files: ".prettierrc* prettier.config.* .prettierignore",
        sections: &[("package.json", "prettier")],
        words: &["prettier"],
    },
    targets: by_file,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let mut command = call.command()?;
    // By itself it reads only the ignore file of the folder that it runs in.
    let own = path::child(call.folder, ".prettierignore");
    for folder in path::folders_above(&own) {
        let file = path::child(folder, ".prettierignore");
        if !call.read(&file).is_empty() {
            command
                .arg("--ignore-path")
                .arg(call.checkout.root.join(file));
        }
    }
    Ok(Ran::with_listing(call.run_on_files(command)?))
}
