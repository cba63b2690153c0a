use super::NODE;
use crate::base::ascii::re;
use crate::checks::process::Trouble;
use crate::checks::results::{Diagnostic, Results, Severity};
use crate::checks::survey::Survey;
use crate::checks::tools::{Call, Groups, Purpose, Ran, Scope, Signs, Tool};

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
    scopes,
    run,
};

fn scopes(tool: &Tool, survey: &Survey, touched: &[&str]) -> Vec<Scope> {
    let mut files = touched.to_vec();
    files.retain(|file| tool.reads(file));
    files.extend(super::dependents(survey, &files));
    let mut groups = Groups::default();
    for home in files.iter().filter_map(|file| survey.home(tool, file)) {
        groups.add(&home, &home);
    }
    groups.scopes()
}

fn run(call: &Call) -> Result<Ran, Trouble> {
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
    Ok(Ran {
        results: Results::of(found),
        output,
    })
}
