//! The manual agrees with the binary.

use crate::support::{Project, SOURCE, assert_has};

pub fn page(path: &str) -> String {
    std::fs::read_to_string(format!("{SOURCE}/{path}")).unwrap()
}

/// The fenced blocks of one language in a page.
pub fn blocks(path: &str, language: &str) -> Vec<String> {
    let fence = regex::Regex::new(&format!(r"(?ms)^```{language}\n(.*?)^```$")).unwrap();
    fence
        .captures_iter(&page(path))
        .map(|it| it[1].to_owned())
        .collect()
}

fn pages() -> Vec<String> {
    let names = std::fs::read_dir(format!("{SOURCE}/docs"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names
        .filter(|name| name.ends_with(".md"))
        .map(|name| format!("docs/{name}"))
        .chain(["README.md".to_owned()])
        .collect()
}

#[test]
fn generated_files_have_not_drifted() {
    let project = Project::bare();
    for (format, path) in [
        ("markdown", "docs/rules.md"),
        ("schema", "docs/stopgate.schema.json"),
    ] {
        assert!(
            project.sh(&format!("stopgate rules --format {format}")) == page(path),
            "run `stopgate rules --format {format} > {path}`"
        );
    }
    assert_has(
        &page("packaging/plugin/.claude-plugin/plugin.json"),
        &[concat!("\"version\": \"", env!("CARGO_PKG_VERSION"), "\"")],
    );
}

#[test]
fn the_schema_has_the_keys_that_the_config_has() {
    let (project, schema) = (
        Project::bare(),
        serde_json::from_str::<serde_json::Value>(&page("docs/stopgate.schema.json")).unwrap(),
    );
    let keys = &schema["properties"];
    for (config, properties) in [
        ("{zzz: 1}", keys),
        (
            "criteria: [{zzz: 1}]",
            &keys["criteria"]["items"]["properties"],
        ),
        (
            "checks: [{zzz: 1}]",
            &keys["checks"]["anyOf"][1]["items"]["anyOf"][1]["properties"],
        ),
        (
            "reviewer: {zzz: 1}",
            &keys["reviewer"]["anyOf"][1]["properties"],
        ),
    ] {
        project.write(".stopgate.yml", config);
        let error = project.stopgate("trust").err;
        let accepted: std::collections::BTreeSet<_> = error
            .split("use one of")
            .nth(1)
            .unwrap()
            .split('`')
            .skip(1)
            .step_by(2)
            .collect();
        assert_eq!(
            accepted,
            properties
                .as_object()
                .unwrap()
                .keys()
                .map(String::as_str)
                .collect()
        );
    }
}

/// Every example of a config in the manual.
pub fn configs() -> impl Iterator<Item = String> {
    let pages = [
        "docs/configuration.md",
        "docs/checks.md",
        "docs/criteria.md",
        "docs/reviewer.md",
    ];
    pages.into_iter().flat_map(|page| blocks(page, "yaml"))
}

#[test]
fn every_config_in_the_manual_is_valid() {
    let project = Project::bare();
    project.write("tools/stopgate.yml", "");
    for config in configs() {
        project.write(".stopgate.yml", &config);
        assert_eq!(project.stopgate("trust --yes").code, 0, "{config}");
    }
}

#[test]
fn the_criteria_in_the_manual_find_what_they_say() {
    let project = Project::new();
    project.write("migrations/1.sql", "SELECT 1;\n");
    project.sh("git add -A; git commit -qm migration");
    project.configure(&blocks("docs/criteria.md", "yaml")[0]);
    project.sh("mkdir src; echo 'export const a = window as any;' > src/a.ts; echo 'print(RATE)' >> tax.py; echo 'SELECT 2;' >> migrations/1.sql");
    assert_eq!(
        project.check("--worktree").findings(),
        [
            "migrations/1.sql:2 frozen-migrations block",
            "src/a.ts:1 no-any block",
            "tax.py:6 no-print warn"
        ]
    );
}

#[test]
fn every_stopgate_command_in_the_manual_runs() {
    let project = Project::new();
    project.provide("pytest", "echo 'no tests ran in 0s'; exit 5");
    project.sh(
        "git branch origin/main; touch pytest.ini test_tax.py; git add -A; git commit -qm more",
    );
    project.sh("stopgate install --checks");
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    agent.stop();
    let mut count = 0;
    for block in pages().iter().flat_map(|path| blocks(path, "sh")) {
        for line in block.lines().filter(|line| line.starts_with("stopgate ")) {
            project.sh("rm -f .stopgate.yml; mkdir -p docs; stopgate install");
            project.sh(line);
            count += 1;
        }
    }
    assert!(count > 10);
}

#[test]
fn the_readme_links_every_page() {
    pages()
        .iter()
        .filter(|path| *path != "README.md")
        .for_each(|path| assert_has(&page("README.md"), &[&format!("({path})")]));
}
