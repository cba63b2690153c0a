//! Real linters, test runners and hook managers, set up as the manual says. `.ci/run` installs them.
//! The submodules hold the other tests that need more than git and a POSIX shell.

mod bash_hooks;
mod differential;
mod memory;

use crate::docs::{blocks, page};
use crate::support::{NOTHING, Project, SOURCE, assert_has};

/// A project with an old fault in `file`, and the manual's check `id`.
fn with_tool(id: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::bare();
    files
        .iter()
        .for_each(|(path, text)| project.write(path, text));
    project.write(".gitignore", "node_modules\ntarget\nCargo.lock\n");
    let modules = std::env::var("STOPGATE_TEST_NODE_MODULES")
        .expect("STOPGATE_TEST_NODE_MODULES names the installed npm packages");
    project.sh(&format!(
        "ln -s '{modules}' node_modules; git init -q; git add -A; git commit -qm start"
    ));
    let example = &blocks("docs/checks.md", "yaml")[2];
    let check = example
        .split("  - ")
        .find(|check| check.starts_with(&format!("id: {id}\n")))
        .unwrap();
    project.configure(&format!("checks:\n  - {check}"));
    project
}

/// The first edit is harmless, and the second is a fault.
fn assert_only_the_new_fault_blocks(
    project: &Project,
    file: &str,
    edits: [&str; 3],
    evidence: &[&str],
) {
    let agent = project.agent();
    agent.edit(file, edits[0], edits[1]);
    assert_eq!(agent.stop().blocked(), NOTHING);
    agent.prompt("Next");
    agent.edit(file, edits[1], edits[2]);
    let stop = agent.stop();
    assert_eq!(stop.blocked().len(), 1, "{stop:?}");
    assert_has(&stop.reason(), evidence);
}

#[test]
fn ruff() {
    let project = with_tool(
        "ruff",
        &[("a.py", "import os\nimport sys\n\nA = 1\nB = sys.argv\n")],
    );
    assert_only_the_new_fault_blocks(
        &project,
        "a.py",
        ["A = 1", "A = 2", "A = f'plain'"],
        &["a.py:4 [ruff]", "F541", "4 | A = f'plain'"],
    );
    // The import that an edit leaves unused is on no touched line, and the last result proves it new.
    let agent = project.agent_named("later", true);
    agent.edit("a.py", "sys.argv", "[]");
    assert_eq!(agent.stop().blocked(), ["a.py:2 [ruff]"]);
}

#[test]
fn tsc() {
    let project = with_tool(
        "tsc",
        &[
            ("tsconfig.json", "{}"),
            (
                "a.ts",
                "export const old: string = 0;\nexport const a: number = 1;\n",
            ),
        ],
    );
    assert_only_the_new_fault_blocks(
        &project,
        "a.ts",
        ["= 1", "= 2", "= 'two'"],
        &["a.ts:2 [tsc]", "TS2322", "2 | export const a"],
    );
}

#[test]
fn eslint() {
    let config = "export default [{ rules: { eqeqeq: 'error' } }];\n";
    let project = with_tool(
        "eslint",
        &[
            ("eslint.config.mjs", config),
            (
                "a.js",
                "export const old = (a) => a == 0;\nexport const b = (a) => a === 1;\n",
            ),
        ],
    );
    assert_only_the_new_fault_blocks(
        &project,
        "a.js",
        ["=== 1", "=== 2", "== 3"],
        &["a.js:2 [eslint]", "eqeqeq"],
    );
}

#[test]
fn clippy() {
    let code = "pub fn old(a: &[u8]) -> bool {\n    a.len() == 0\n}\n\npub fn new(a: u8) -> u8 {\n    a + 1\n}\n";
    let project = with_tool(
        "clippy",
        &[
            (
                "Cargo.toml",
                "[package]\nname = \"a\"\nedition = \"2021\"\n",
            ),
            ("src/lib.rs", code),
        ],
    );
    assert_only_the_new_fault_blocks(
        &project,
        "src/lib.rs",
        ["a + 1", "a + 2", "return a + 3;"],
        &["src/lib.rs:6 [clippy]", "needless_return"],
    );
}

#[test]
fn pytest() {
    let test = "from a import rate\n\n\ndef test_rate():\n    assert rate() < 5\n";
    let project = with_tool(
        "pytest",
        &[("a.py", "def rate():\n    return 1\n"), ("test_a.py", test)],
    );
    assert_only_the_new_fault_blocks(
        &project,
        "a.py",
        ["return 1", "return 2", "return 9"],
        &["test_a.py:5 [pytest]", "assert 9 < 5"],
    );
    // Now the failure is an old one, although its traceback names a touched line.
    let agent = project.agent_named("later", true);
    agent.edit("a.py", "return 9", "return 9 / 0");
    assert_has(
        &agent.stop().told(),
        &["failed before this change too, with other output"],
    );

    let unrecorded = with_tool(
        "pytest",
        &[("a.py", "def rate():\n    return 1\n"), ("test_a.py", test)],
    );
    unrecorded.sh("sed -i s/1/9/ a.py");
    assert_eq!(
        unrecorded.check("--worktree").findings(),
        ["test_a.py:5 pytest block"]
    );
}

fn assert_guards_commits(project: &Project) {
    project.sh("echo 'A = 1' >> legacy.py; git commit -qam clean");
    let refused = project.try_sh("echo 'breakpoint()' >> tax.py; git commit -qam fault");
    assert_eq!(refused.code, 1, "{refused:?}");
    assert_has(&(refused.out + &refused.err), &["BLOCK: tax.py:6"]);
}

#[test]
fn pre_commit_and_prek() {
    for manager in ["pre-commit", "prek"] {
        let project = Project::new();
        project.write(
            "../hooks/.pre-commit-hooks.yaml",
            page(".pre-commit-hooks.yaml"),
        );
        let commit = project
            .sh("cd ../hooks; git init -q; git add -A; git commit -qm hooks; git rev-parse HEAD");
        let config = blocks("docs/integrations.md", "yaml")[0]
            .replace("COMMIT", commit.trim())
            .replace(
                "/path/to/stopgate",
                project.home.join("hooks").to_str().unwrap(),
            );
        project.write(".pre-commit-config.yaml", config);
        project.sh(&format!(
            "git add -A; git commit -qm config; {manager} install"
        ));
        assert_guards_commits(&project);
    }
}

#[test]
fn lefthook() {
    let project = Project::new();
    project.write("lefthook.yml", &blocks("docs/integrations.md", "yaml")[1]);
    project.sh("lefthook install");
    assert_guards_commits(&project);
}

#[test]
fn husky() {
    let by_line = Project::new();
    by_line.write(
        ".husky/pre-commit",
        &blocks("docs/integrations.md", "shell")[0],
    );
    by_line.sh("husky");
    assert_guards_commits(&by_line);
    let refusal = by_line.stopgate("install --git");
    assert_eq!(refusal.code, 2);
    assert!(refusal.err.contains(".husky/pre-commit"), "{refusal:?}");
}

#[test]
fn the_workflows_are_valid_and_the_action_finds_a_branchs_fault() {
    let project = Project::new();
    project.write("../job.yml", &blocks("docs/integrations.md", "yaml")[2]);
    project.sh(&format!(
        "actionlint ../job.yml; cd '{SOURCE}'; actionlint .github/workflows/*.yml"
    ));
    let action: serde_json::Value = serde_yaml::from_str(&page("action.yml")).unwrap();
    let steps = action["runs"]["steps"].as_array().unwrap();
    project.write("../step.sh", steps.last().unwrap()["run"].as_str().unwrap());
    project.sh("mkdir -p ../stopgate/bin; ln -s \"$(command -v stopgate)\" ../stopgate/bin");
    project.sh(
        "echo 'breakpoint()' >> tax.py; git commit -qam fault; git commit -qm more --allow-empty",
    );
    let done = project.try_sh("RUNNER_TEMP=.. BASE=$(git rev-parse HEAD~2) bash -e ../step.sh");
    assert_eq!(done.code, 1);
    assert_has(&done.out, &["::error file=tax.py,line=6"]);

    // That fault reached the base branch after the pull request's event.
    project.sh(
        "git checkout -qb topic HEAD~2; echo 'ONE = 1' > one.py; git add -A; git commit -qm topic; \
         git checkout -q --detach @{-1}; git merge -q --no-ff -m merge topic; \
         RUNNER_TEMP=.. GITHUB_EVENT_NAME=pull_request BASE=$(git rev-parse topic~) bash -e ../step.sh",
    );
}

#[test]
fn sarif_and_configs_meet_their_schemas() {
    let project = Project::new();
    project.sh("echo 'breakpoint()' > 'a b.py'; echo x > a.bak; yes | head -c 9000000 > big.txt; stopgate check --worktree --format sarif > ../review.json || :");
    assert_has(
        &project.read("../review.json"),
        &["\"error\"", "\"warning\"", "not checked"],
    );
    project.sh(&format!(
        "check-jsonschema --regex-variant python --schemafile '{}' ../review.json",
        std::env::var("STOPGATE_TEST_SARIF_SCHEMA").unwrap()
    ));
    let validate =
        format!("check-jsonschema --schemafile '{SOURCE}/docs/stopgate.schema.json' ../config.yml");
    for config in crate::docs::configs() {
        project.write("../config.yml", config);
        project.sh(&validate);
    }
    project.write("../config.yml", "max_rework: 3\n");
    assert_eq!(project.try_sh(&validate).code, 1);
}
