use super::NODE;
use crate::base::ascii::re;
use crate::base::unknown::Answer;
use crate::checks::detector::Detector;
use crate::checks::results::{Diagnostic, Results, Severity};
use crate::checks::tools::{Call, Groups, Purpose, Ran, Signs, Target, Tool};

pub static TOOL: Tool = Tool {
    id: "svelte-check",
    purpose: Purpose::Diagnostics,
    ecosystem: &NODE,
    command: "svelte-check --output machine",
    extensions: "svelte ts js",
    signs: Signs {
        files: "",
        sections: &[],
        words: &["svelte-check"],
    },
    targets,
    run,
};

fn targets(tool: &Tool, detector: &Detector, touched: &[&str]) -> Vec<Target> {
    let mut files = touched.to_vec();
    files.retain(|file| tool.reads(file));
    files.extend(super::dependents(detector, &files));
    let mut groups = Groups::default();
    for home in files.iter().filter_map(|file| detector.home(tool, file)) {
        groups.add(&home, &home);
    }
    // It loads the config through vite, which writes into `node_modules`.
    let targets = groups.targets().into_iter();
    targets
        .map(|target| Target {
            builds: true,
            ..target
        })
        .collect()
}

fn run(call: &Call) -> Answer<Ran> {
    let output = call.run(call.command()?)?;
    let row = re!(r#"^\d+ (ERROR|WARNING) "(.+?)" (\d+):\d+ "(.*?)(?:\\n.*)?"$"#);
    let mut found = Vec::new();
    for [level, path, line, message] in output.stdout.lines().filter_map(|text| row.groups(text)) {
        let severity = if level == "ERROR" {
            Severity::Error
        } else {
            Severity::Warning
        };
        found.push(Diagnostic::new(
            path,
            line.parse().unwrap_or(1),
            message,
            severity,
        ));
    }
    Ok(Ran::new(Results::of(found), output))
}
