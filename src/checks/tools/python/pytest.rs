use super::{EXTENSIONS, PYTHON, is_setting, with_importers};
use crate::base::ascii::re;
use crate::base::globs::Globs;
use crate::base::path;
use crate::checks::formats::{failure, junit};
use crate::checks::process::Trouble;
use crate::checks::results::{FailedTest, Results, Test};
use crate::checks::survey::Survey;
use crate::checks::tools::{Call, Groups, Purpose, Ran, Scope, Signs, Tool};
use crate::checks::tree::is_document;

const CONFIGS: [&str; 5] = [
    "pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
];
const FIXTURES: &str = "conftest.py";
const NO_TESTS: i32 = 5;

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
    scopes,
    run,
};

fn scopes(tool: &Tool, survey: &Survey, touched: &[&str]) -> Vec<Scope> {
    let mut groups = Groups::default();
    let mut files = Vec::new();
    for &file in touched.iter().filter(|file| !is_document(file)) {
        if tool.reads(file) && path::name(file) != "setup.py" {
            files.push(file);
        } else if let Some(home) = survey.home(tool, file) {
            if is_setting(tool, survey, file) {
                groups.add(&home, &home);
            } else {
                files.extend(readers_of(survey, &home, file));
            }
        }
    }
    let mut related = with_importers(survey, &files);
    for fixtures in related
        .clone()
        .iter()
        .filter(|file| path::name(file) == FIXTURES)
    {
        related.extend(survey.tree.paths_under(path::folder(fixtures)));
    }
    let mut patterns = std::collections::HashMap::new();
    for file in related {
        let Some(home) = survey.home(tool, file) else {
            continue;
        };
        let tests = patterns
            .entry(home.clone())
            .or_insert_with(|| test_files(survey, &home));
        if tests.matches(path::name(file)) {
            groups.add(&home, file);
        }
    }
    groups.scopes()
}

/// The code that names a data file.
fn readers_of<'a>(survey: &Survey<'a>, home: &str, data: &str) -> Vec<&'a str> {
    let mut files: Vec<_> = survey.tree.paths_under(home).collect();
    files.retain(|file| TOOL.reads(file) && survey.text(file).contains(path::name(data)));
    files
}

fn test_files(survey: &Survey, home: &str) -> Globs {
    let settings = CONFIGS
        .map(|name| survey.text(&path::child(home, name)))
        .join("\n");
    let own = re!(r"(?m)^python_files *= *(\[[^\]]*\]|.+(?:\n[ \t]+.+)*)").first(&settings);
    let patterns = re!(r"[\w*./-]+\.py").all(own.unwrap_or("test_*.py *_test.py"));
    Globs::new(patterns.map(|(_, pattern)| path::name(pattern))).unwrap_or_default()
}

fn run(call: &Call) -> Result<Ran, Trouble> {
    let report = call.report();
    let mut command = call.command()?;
    command.arg(report.option("--junitxml"));
    command
        .arg("-o")
        .arg(format!("cache_dir={}", call.own_path("cache").display()));
    command.env("COVERAGE_FILE", call.own_path("coverage"));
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
    if output.code == NO_TESTS {
        return Ok(Ran::nothing_to_check());
    }
    let results = junit::read(&report.text()).or_else(|| unloaded_fixtures(&output.all()));
    match results {
        Some(results) => Ok(Ran { results, output }),
        None => Err(output.breakdown()),
    }
}

/// With a `conftest.py` that cannot be imported, it writes no report.
fn unloaded_fixtures(output: &str) -> Option<Results> {
    let file = re!(r"while loading conftest '(.+)'").first(output)?;
    let failed = FailedTest {
        test: Test::new("", ""),
        path: file.to_owned(),
        line: 1,
        output: failure::telling_part(output),
    };
    Some(Results {
        failed: vec![failed],
        ..Results::default()
    })
}
