use std::collections::HashSet;

use super::{EXTENSIONS, PYTHON, affected_packages};
use crate::base::ascii::re;
use crate::base::path;
use crate::base::unknown::Answer;
use crate::checks::detector::Detector;
use crate::checks::results::Severity;
use crate::checks::tools::{Call, Purpose, Ran, Signs, Target, Tool};
use crate::exec::Exit;
use crate::lang::role;

pub static TOOL: Tool = Tool {
    id: "mypy",
    purpose: Purpose::Diagnostics,
    ecosystem: &PYTHON,
    command: "mypy --no-pretty --show-error-codes --no-error-summary",
    extensions: EXTENSIONS,
    signs: Signs {
        files: "mypy.ini .mypy.ini",
        sections: &[("pyproject.toml", "[tool.mypy"), ("setup.cfg", "[mypy")],
        words: &["mypy"],
    },
    targets,
    run,
};

/// Given files, mypy would check those that the config excludes. So it gets folders, or nothing.
fn targets(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut targets = affected_packages(tool, detector, touched);
    targets.retain_mut(|target| {
        if !target.files.is_empty() || names_its_files(detector, &target.folder) {
            return true;
        }
        target.files = top_level_sources(detector, &target.folder, touched);
        !target.files.is_empty()
    });
    targets
}

fn names_its_files(detector: &Detector, folder: &str) -> bool {
    let key =
        re!(r"(?m)^\[(?:tool\.)?mypy\]\s*\n(?:[^\[\n].*\n|\n)*?(?:files|packages|modules) *=");
    let configs = ["mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"];
    configs
        .iter()
        .any(|name| key.is_match(&detector.text(&path::child(folder, name))))
}

/// The package's own code: `src`, its top-level packages and modules, and what else was touched.
/// Tests are rarely held to the same types, unless a task says so.
fn top_level_sources(detector: &Detector, folder: &str, touched: &[&str]) -> Vec<String> {
    let prefix = path::child(folder, "");
    let touched: HashSet<_> = touched.iter().copied().collect();
    let mut places = Vec::new();
    for file in detector
        .tree
        .paths_under(folder)
        .filter(|file| TOOL.reads(file))
    {
        let inside = &file[prefix.len()..];
        let (top, rest) = inside.split_once('/').unwrap_or((inside, ""));
        let is_code = top == "src" || rest == "__init__.py" || rest.is_empty() && top != "setup.py";
        if (is_code || touched.contains(file)) && !role::is_test(inside) {
            places.push(format!("{prefix}{top}"));
        }
    }
    places.dedup();
    places
}

fn run(call: &Call) -> Answer<Ran> {
    let mut command = call.command()?;
    command.arg("--cache-dir").arg(call.cache_path("mypy"));
    let mut ran = Ran::with_diagnostics(call.run_on_files(command)?);
    // It exits with 2 when a fault kept it from checking the rest.
    for found in ran
        .results
        .diagnostics
        .iter_mut()
        .filter(|_| ran.output.exit == Exit::Code(2))
    {
        found.severity = Severity::Fatal;
    }
    Ok(ran)
}
