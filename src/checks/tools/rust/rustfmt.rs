use super::{MANIFEST, RUST, parse};
use crate::base::path;
use crate::checks::process::{self, Streams, Trouble};
use crate::checks::results::{Diagnostic, Severity};
use crate::checks::survey::Survey;
use crate::checks::tools::{Call, Purpose, Ran, Scope, Signs, Tool, by_file};

pub static TOOL: Tool = Tool {
    id: "rustfmt",
    purpose: Purpose::Formatting(|survey, file| {
        format!(
            "--edition {}",
            edition(file, &|manifest| survey.text(manifest))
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
    scopes,
    run,
};

/// A changed manifest formats nothing differently.
fn scopes(tool: &Tool, survey: &Survey, touched: &[&str]) -> Vec<Scope> {
    let mut files = touched.to_vec();
    files.retain(|file| path::name(file) != MANIFEST);
    by_file(tool, survey, &files)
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
fn run(call: &Call) -> Result<Ran, Trouble> {
    let mut ran = Ran::nothing_to_check();
    for file in call.files {
        let place = call.site.root.join(file);
        let mut command = call.command()?;
        command.current_dir(call.site.root.join(path::folder(file)));
        command.args(["--edition", &edition(file, &|manifest| call.read(manifest))]);
        let streams = Streams {
            input: call.read(file).into_bytes(),
            are_merged: false,
        };
        let output = process::run(command, streams, call.limit)?;
        let name = place.to_string_lossy();
        if output.stderr.contains("<stdin>:") && output.code != 0 {
            let found = Diagnostic::new(&name, 1, "it cannot be parsed", Severity::Hiding);
            ran.results.diagnostics.push(found);
        } else if !output.stdout.trim().is_empty() {
            ran.results.unformatted.push(name.into_owned());
        } else if output.code != 0 {
            return Err(output.breakdown());
        }
    }
    Ok(ran)
}
