use super::{EXTENSIONS, PYTHON, is_setting, with_importers};
use crate::base::ascii::re;
use crate::base::globs::Globs;
use crate::base::path;
use crate::base::unknown::{Answer, Unknown};
use crate::checks::detector::Detector;
use crate::checks::formats::junit;
use crate::checks::results::{FailedTest, Results, Test};
use crate::checks::tools::{Call, Groups, Purpose, Ran, Signs, Target, Tool};
use crate::exec::Exit;
use crate::tree::is_document;

const CONFIGS: [&str; 5] = [
    "pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
];
const FIXTURES: &str = "conftest.py";
const NO_TESTS: Exit = Exit::Code(5);
/// After these, the report lacks the tests that were still to run.
const ABORTS: [Exit; 2] = [Exit::Code(2), Exit::Code(3)];

pub static TOOL: Tool = Tool {
    id: "pytest",
    purpose: Purpose::Tests,
    ecosystem: &PYTHON,
    command: "pytest -q --tb=short --maxfail=0 --continue-on-collection-errors -o junit_family=xunit1",
    extensions: EXTENSIONS,
    signs: Signs {
        files: "pytest.ini pytest.toml",
        sections: &[
            ("pyproject.toml", "[tool.pytest"),
            ("setup.cfg", "[tool:pytest"),
            ("tox.ini", "[pytest"),
        ],
        words: &["pytest"],
    },
    targets,
    run,
};

fn targets(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut groups = Groups::default();
    let mut files = Vec::new();
    for &file in touched.iter().filter(|file| !is_document(file)) {
        if tool.reads(file) && path::name(file) != "setup.py" {
            files.push(file);
        } else if let Some(home) = detector.home(tool, file) {
            if is_setting(tool, detector, file) {
                groups.add(&home, &home);
            } else {
                files.extend(readers_of(detector, &home, file));
            }
        }
    }
    let mut related = with_importers(detector, &files);
    for fixtures in related
        .clone()
        .iter()
        .filter(|file| path::name(file) == FIXTURES)
    {
        related.extend(detector.tree.paths_under(path::folder(fixtures)));
    }
    let mut patterns = std::collections::HashMap::new();
    for file in related {
        let Some(home) = detector.home(tool, file) else {
            continue;
        };
        let tests = patterns
            .entry(home.clone())
            .or_insert_with(|| test_files(detector, &home));
        if tests.matches(path::name(file)) {
            groups.add(&home, file);
        }
    }
    groups.targets()
}

/// The code that names a data file.
fn readers_of<'a>(detector: &Detector<'a>, home: &str, data: &str) -> Vec<&'a str> {
    let mut files: Vec<_> = detector.tree.paths_under(home).collect();
    files.retain(|file| TOOL.reads(file) && detector.text(file).contains(path::name(data)));
    files
}

fn test_files(detector: &Detector, home: &str) -> Globs {
    let settings = CONFIGS
        .map(|name| detector.text(&path::child(home, name)))
        .join("\n");
    let own = re!(r"(?m)^python_files *= *(\[[^\]]*\]|.+(?:\n[ \t]+.+)*)").first(&settings);
    let patterns = re!(r"[\w*./-]+\.py").all(own.unwrap_or("test_*.py *_test.py"));
    Globs::new(patterns.map(|(_, pattern)| path::name(pattern))).unwrap_or_default()
}

fn run(call: &Call) -> Answer<Ran> {
    let mut command = call.command()?;
    command.arg(call.report_option("--junitxml"));
    command.arg("-o").arg(format!(
        "cache_dir={}",
        call.checkout.reports.join("cache").display()
    ));
    command.env("COVERAGE_FILE", call.checkout.reports.join("coverage"));
    if CONFIGS
        .iter()
        .any(|name| call.read(&path::child(call.folder, name)).contains("--cov"))
    {
        command.arg("--no-cov");
    }
    // As arguments, files would be run even where the config leaves them out.
    if !call.files.is_empty() {
        let patterns: Vec<_> = call
            .files
            .iter()
            .map(|file| format!("*/{}", glob::Pattern::escape(file)))
            .collect();
        let joined = shlex::try_join(patterns.iter().map(String::as_str)).unwrap_or_default();
        command.arg("-o").arg(format!("python_files={joined}"));
    }
    let output = call.run(command)?;
    if output.exit == NO_TESTS {
        return Ok(Ran::nothing_to_check());
    }
    let results = junit::read(&call.report()?).or_else(|| unloaded_fixtures(&output.all()));
    if results.is_none() && output.has_succeeded() {
        return Err(Unknown::because(
            "ended before it wrote its report; look for code that exits the process",
        ));
    }
    Ok(Ran::with_report(
        results.filter(|_| !ABORTS.contains(&output.exit)),
        output,
    ))
}

/// With a `conftest.py` that cannot be imported, it writes no report.
fn unloaded_fixtures(output: &str) -> Option<Results> {
    let file = re!(r"while loading conftest '(.+)'").first(output)?;
    let failed = FailedTest::new(Test::new("", ""), file, 1, output);
    Some(Results {
        failed: vec![failed],
        ..Results::default()
    })
}
