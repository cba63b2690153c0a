use super::NODE;
use crate::base::path;
use crate::checks::process::Trouble;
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
    scopes: by_file,
    run,
};

fn run(call: &Call) -> Result<Ran, Trouble> {
    let mut command = call.command()?;
    // By itself it reads only the ignore file of the folder that it runs in.
    let own = path::child(call.folder, ".prettierignore");
    let mut files: Vec<_> = path::folders_above(&own)
        .map(|folder| call.site.root.join(folder).join(".prettierignore"))
        .collect();
    files.retain(|file| file.is_file());
    for file in files {
        command.arg("--ignore-path").arg(file);
    }
    Ok(Ran::with_listing(call.run_on_files(command)?))
}
