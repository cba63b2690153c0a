//! Odd and hostile files. None of them keeps the rest of a change from being reviewed.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;

use crate::support::{BINARY, NOTHING, Project, Run, assert_has, run};

/// 1 GB, where the system can limit memory, and 10 s of processor time.
const LIMITS: &str = "ulimit -v 1048576 2>/dev/null || true; ulimit -t 10";

/// Reviews the working tree with an ordinary fault beside the odd file.
fn beside_a_fault(project: &Project) -> Run {
    project.append("tax.py", "breakpoint()\n");
    let review = project.try_sh(&format!(
        "{LIMITS}; stopgate check --worktree --format json"
    ));
    assert!(
        review
            .findings()
            .contains(&"tax.py:6 debugger block".to_owned()),
        "{review:?}"
    );
    review
}

#[test]
fn names_and_contents_need_not_be_utf_8() {
    let project = Project::new();
    project.write(
        std::ffi::OsStr::from_bytes(b"caf\xe9.py"),
        b"NAME = 'caf\xe9'\n",
    );
    project.write(
        "wide.py",
        "\u{feff}A = 1\r\nbreakpoint()\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_eq!(
        beside_a_fault(&project).findings(),
        ["tax.py:6 debugger block", "wide.py:2 debugger block"]
    );
    let agent = project.agent();
    agent.bash("find . -name 'caf*.py' | xargs sed -i '$a breakpoint()'");
    assert_eq!(agent.stop().blocked(), ["caf\u{fffd}.py:2 [debugger]"]);
}

#[test]
fn a_link_is_never_followed_out_of_the_project() {
    let project = Project::new();
    project.sh("mkdir ../outside; echo 'breakpoint() # private' > ../outside/a.py; ln -s ../outside/a.py a.py; ln -s ../outside folder; ln -s cart.py alias.py; ln -s loop loop");
    assert_eq!(beside_a_fault(&project).findings().len(), 1);
    let agent = project.agent();
    agent.bash("echo 'breakpoint()' | tee -a a.py folder/a.py loop alias.py");
    assert_eq!(agent.stop().blocked(), ["cart.py:10 [debugger]"]);
    assert_eq!(
        project
            .try_sh("grep -r private \"$STOPGATE_STATE_DIR\"")
            .out,
        ""
    );
}

#[test]
fn a_named_pipe_is_never_opened() {
    let project = Project::new();
    project.sh("rm cart.py; mkfifo cart.py pipe.py .stopgate.yml");
    beside_a_fault(&project);
    let agent = project.agent();
    agent.bash("false && echo x > pipe.py; rm cart.py");
    assert_eq!(agent.stop().blocked(), NOTHING);
    assert_eq!(project.stopgate("check --transcript pipe.py").code, 2);
}

#[test]
fn an_unreadable_file_is_unchecked() {
    let project = Project::unversioned();
    let agent = project.agent_without_snapshots();
    agent.write("hidden.py", "A = 1\n");
    agent.write("open.py", "breakpoint()\n");
    project.sh(&format!(
        "ln '{BINARY}' ../gate 2> /dev/null || cp '{BINARY}' ../gate; chmod -R a+rX ..; chmod 0 hidden.py"
    ));
    let mut check = project.command(project.home.join("gate"));
    // Root reads everything.
    if project.sh("id -u") == "0\n" {
        check.uid(65534);
    }
    let review = run(check.args(["check", "--format", "json"]), "");
    assert_eq!(review.findings(), ["open.py:1 debugger block"]);
    assert_has(&review.unchecked(), &["hidden.py", "permissions"]);
}

#[test]
fn a_minified_line_gives_short_evidence() {
    let project = Project::new();
    project.write("app.js", "var a=b(1,[2]);".repeat(10_000) + "var = ;\n");
    let review = beside_a_fault(&project);
    assert!(
        review
            .findings()
            .contains(&"app.js:1 syntax-error block".to_owned())
            && review.out.len() < 2000
    );
}

#[test]
fn a_huge_file_is_unchecked() {
    let project = Project::new();
    project.sh("yes 'INSERT INTO t VALUES (1);' | head -c 100000000 > dump.sql");
    assert_has(
        &beside_a_fault(&project).unchecked(),
        &["dump.sql", "larger than 8 MB"],
    );
    let agent = project.agent();
    agent.bash("echo '-- end' >> dump.sql");
    assert_has(&agent.stop().told(), &["dump.sql", "larger than 8 MB"]);
}

#[test]
fn deep_nesting_is_unchecked() {
    let project = Project::new();
    let names = [
        "deep.py",
        "deep.ts",
        "deep.rs",
        "deep.json",
        "deep.yml",
        "deep.toml",
    ];
    names
        .iter()
        .for_each(|name| project.write(name, "[".repeat(200_000) + &"]".repeat(200_000)));
    assert_has(&beside_a_fault(&project).unchecked(), &names);
}

#[test]
fn a_long_chain_does_not_overflow_a_parser() {
    let project = Project::new();
    project.write("sum.py", format!("A = 1{}\n", " + 1".repeat(200_000)));
    project.write(
        "calls.ts",
        format!("export const a = Object{};\n", ".b()".repeat(200_000)),
    );
    project.write(
        "arms.rs",
        format!(
            "fn a() {{ if true {{}}{} }}\n",
            " else if true {}".repeat(60_000)
        ),
    );
    project.write(
        "lambda.py",
        format!("A = {}1\n", "lambda: ".repeat(100_000)),
    );
    project.write("list.yml", "- ".repeat(200_000) + "a\n");
    assert_eq!(beside_a_fault(&project).findings().len(), 1);
}

#[test]
fn copying_or_removing_a_huge_folder_stores_little() {
    let project = Project::new();
    (0..3000).for_each(|n| project.write(format!("big/{n}.txt"), format!("{n}\n")));
    let agent = project.agent();
    agent.bash("cp -r big build && cp -r big copy");
    agent.bash("rm -rf big build");
    assert_has(
        &agent.stop().told(),
        &["copy: ", "big: ", "more than 1000 files"],
    );
    assert!(
        project
            .sh("find \"$STOPGATE_STATE_DIR\" -type f")
            .lines()
            .count()
            < 20
    );
}
