use super::{EXTENSIONS, PYTHON};
use crate::base::path;
use crate::base::unknown::Answer;
use crate::checks::tools::{Call, Purpose, Ran, Signs, Tool, by_file};

pub static TOOL: Tool = Tool {
    id: "black",
    purpose: Purpose::Formatting(|_, _| "--quiet".to_owned()),
    ecosystem: &PYTHON,
    command: "black --check",
    extensions: EXTENSIONS,
    signs: Signs {
        files: "",
        sections: &[("pyproject.toml", "[tool.black")],
        words: &["black", "psf/black"],
    },
    targets: by_file,
    run,
};

fn run(call: &Call) -> Answer<Ran> {
    let mut command = call.command()?;
    // Of its three kinds of exclusion, only one applies to a file that it is given by name.
    let manifest = call.read(&path::child(call.folder, "pyproject.toml"));
    let manifest: serde_json::Value = toml::from_str(&manifest).unwrap_or_default();
    let mut patterns = Vec::new();
    for key in [
        "exclude",
        "extend-exclude",
        "extend_exclude",
        "force-exclude",
    ] {
        patterns.extend(manifest["tool"]["black"][key].as_str());
    }
    if !patterns.is_empty() {
        command.arg(format!("--force-exclude={}", patterns.join("|")));
    }
    Ok(Ran::with_listing(call.run_on_files(command)?))
}
