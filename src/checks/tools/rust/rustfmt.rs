use super::{MANIFEST, RUST, parse};
use crate::base::path;
use crate::base::unknown::Answer;
use crate::checks::detector::Detector;
use crate::checks::results::{Diagnostic, Results, Severity};
use crate::checks::tools::{Call, Purpose, Ran, Signs, Target, Tool, by_file};
use crate::exec::Streams;

pub static TOOL: Tool = Tool {
    id: "rustfmt",
    purpose: Purpose::Formatting(|detector, file| {
        format!(
            "--edition {}",
            edition(file, &|manifest| detector.text(manifest))
        )
    }),
    ecosystem: &RUST,
    command: "rustfmt --check",
    extensions: "rs",
    signs: Signs {
        files: "Cargo.toml rustfmt.toml .rustfmt.toml",
        sections: &[],
        words: &[],
    },
    targets,
    run,
};

/// A changed manifest formats nothing differently.
fn targets(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut files = touched.to_vec();
    files.retain(|file| path::name(file) != MANIFEST);
    by_file(tool, detector, &files)
}

fn edition(file: &str, read: &dyn Fn(&str) -> String) -> String {
    let mut is_inherited = false;
    for folder in path::folders_above(file) {
        let manifest = parse(&read(&path::child(folder, MANIFEST)));
        let own = &manifest["package"]["edition"];
        is_inherited |= own.is_object();
        let named = if is_inherited {
            &manifest["workspace"]["package"]["edition"]
        } else {
            own
        };
        match named.as_str() {
            Some(year) => return year.to_owned(),
            None if !is_inherited && manifest["package"].is_object() => break,
            None => {}
        }
    }
    "2015".to_owned()
}

/// Given a file's name, it would also check every module below it. So it gets the text.
fn run(call: &Call) -> Answer<Ran> {
    let mut ran = Ran::nothing_to_check();
    for file in call.files {
        let place = call.checkout.root.join(file);
        let mut command = call.command()?;
        command.current_dir(call.checkout.root.join(path::folder(file)));
        command.args(["--edition", &edition(file, &|manifest| call.read(manifest))]);
        let streams = Streams {
            input: call.read(file),
            are_merged: false,
        };
        let output = call.run_with(command, streams)?;
        let name = place.to_string_lossy();
        if output.stderr.contains("<stdin>:") && !output.has_succeeded() {
            let found = Diagnostic::new(&name, 1, "it cannot be parsed", Severity::Hiding);
            ran.results.diagnostics.push(found);
        } else if !output.stdout.trim().is_empty() {
            ran.results.unformatted.push(name.into_owned());
        } else if !output.has_succeeded() {
            return Ok(Ran::new(Results::default(), output));
        }
    }
    Ok(ran)
}
