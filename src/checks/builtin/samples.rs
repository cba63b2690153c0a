//! Holds each data file to the output that it carries under `sample`.

use serde::Deserialize;

use super::{ALL, FILES, SAMPLE, matches};
use crate::checks::formats;
use crate::exec::{Exit, Output};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sample {
    /// What was run, on a project with one fault.
    command: String,
    exit: i32,
    stdout: String,
    stderr: String,
    report: String,
    /// What has to be read from that: a place, a file that is not formatted, or a test's name.
    finds: Vec<String>,
}

#[test]
fn each_tools_reader_finds_the_fault_in_its_sample() {
    for ((name, text), tool) in FILES.iter().zip(ALL.iter()) {
        let (_, sample) = text
            .split_once(SAMPLE)
            .unwrap_or_else(|| panic!("{name} has no sample"));
        let sample: Sample = serde_yaml::from_str(sample).unwrap();
        assert!(
            tool.commands
                .iter()
                .any(|command| sample.command.contains(command)),
            "{name}"
        );
        let output = Output {
            exit: Exit::Code(sample.exit),
            stdout: sample.stdout,
            stderr: sample.stderr,
            ..Output::default()
        };
        let reports = Vec::from_iter(Some(sample.report).filter(|text| !text.is_empty()));
        let results = formats::read_tool(tool, &output, &reports).unwrap();
        let mut found = Vec::from_iter(
            results
                .diagnostics
                .iter()
                .map(|one| format!("{}:{}", one.path, one.line)),
        );
        // Any line of a listing may be a file, and only the project can tell which are.
        found.extend(
            results
                .unformatted
                .into_iter()
                .map(|file| match file.line {
                    Some(line) => format!("{}:{line}", file.path),
                    None => file.path,
                })
                .filter(|line| line.contains('.') && !line.contains(' ')),
        );
        found.extend(results.failed.into_iter().map(|failed| failed.test.name));
        found.dedup();
        assert_eq!(found, sample.finds, "{name}");
    }
}

#[test]
fn each_pattern_of_a_data_file_compiles() {
    for tool in ALL.iter() {
        let mut patterns = vec![&tool.nothing, &tool.unresolved];
        patterns.extend(tool.usual.iter().flat_map(|own| [&own.when, &own.except]));
        patterns.extend(tool.adds.iter().map(|addition| &addition.when));
        patterns.extend(tool.reads_packages.iter().map(|condition| &condition.when));
        let complaint = tool.complaint.iter().map(|own| &own.pattern);
        for pattern in patterns
            .into_iter()
            .flatten()
            .chain(complaint)
            .chain(&tool.needs_steps)
        {
            assert!(matches(pattern, "").is_empty(), "{}", tool.id);
        }
    }
}
