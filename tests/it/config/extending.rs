//! A config that `extends` other files.

use super::{NO_PRINT, PRINT, no_print_at};
use crate::support::{Project, assert_has, assert_lacks};

#[test]
fn lists_are_joined_by_id_and_the_later_file_wins() {
    let base = format!(
        "{NO_PRINT}  - {{id: no-eval, regex: 'eval\\(', message: Parse it.}}\nrules: {{debugger: warn}}\n"
    );
    let config = format!("extends: [team/base.yml]\n{}", no_print_at("warn"));
    let project = Project::committed(&[("team/base.yml", &base), (".stopgate.yml", &config)]);
    project.append("tax.py", "print(eval(\"1\")); breakpoint()\n");
    let mut findings = project.check("--worktree").findings();
    findings.sort();
    assert_eq!(
        findings,
        [
            "tax.py:6 debugger warn",
            "tax.py:6 no-eval block",
            "tax.py:6 no-print warn"
        ]
    );
}

#[test]
fn two_files_may_extend_the_same_one() {
    let project = Project::committed(&[
        (".stopgate.yml", "extends: [a.yml, b.yml]\n"),
        ("a.yml", &format!("extends: c.yml\n{}", no_print_at("warn"))),
        ("b.yml", "extends: c.yml\n"),
        ("c.yml", NO_PRINT),
    ]);
    project.sh(PRINT);
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:6 no-print warn"]
    );
}

#[test]
fn a_bare_repository_is_judged_by_the_chain_at_its_head() {
    let project = Project::committed(&[
        (".stopgate.yml", "extends: team/a.yml\n"),
        ("team/a.yml", "extends: ../b.yml\n"),
        ("b.yml", NO_PRINT),
    ]);
    project.sh(PRINT);
    project.sh("git commit -qam print; git clone -q --bare . ../bare.git");
    let review = project.check("-C ../bare.git --range HEAD");
    assert_eq!(review.findings(), ["tax.py:6 no-print block"]);
}

#[test]
fn an_error_is_placed_in_the_file_that_has_it() {
    let circle = [
        ("a.yml", "# Ours\nextends: b/c.yml\n"),
        ("b/c.yml", "\n\nextends: [../a.yml]\n"),
    ];
    for (files, place, words) in [
        (&circle[..], "b/c.yml:3", "leads back"),
        (
            &[("a.yml", "\nextends:\n  - gone.yml\n")],
            "a.yml:3",
            "gone.yml",
        ),
        (
            &[("a.yml", "rules:\n  debuger: warn\n")],
            "a.yml:2",
            "debugger",
        ),
        (&[("a.yml", "extends: {a: b}\n")], "a.yml:1", "extends"),
        (
            &[(".stopgate.yml", "extends: [team/gone.yml]\n")],
            ".stopgate.yml:1",
            "team/gone.yml",
        ),
    ] {
        let project =
            Project::committed(&[&[(".stopgate.yml", "extends: a.yml\n")], files].concat());
        let review = project.stopgate("check --worktree");
        assert_eq!(review.code, 2, "{files:?}");
        assert_has(&review.err, &[place, words]);
    }
}

#[test]
fn an_extended_file_that_is_no_config_is_not_quoted() {
    let project = Project::committed(&[(".stopgate.yml", "extends: [~/notes.txt]\n")]);
    project.write("../notes.txt", "confidential words\n");
    let review = project.stopgate("check --worktree");
    assert_eq!(review.code, 2);
    assert_has(&review.err, &["notes.txt"]);
    assert_lacks(&review.err, &["confidential"]);
}

#[test]
fn a_turn_cannot_relax_its_judge_through_an_extended_file() {
    let project = Project::committed(&[
        ("team/base.yml", NO_PRINT),
        (".stopgate.yml", "extends: [team/base.yml]\n"),
    ]);
    let agent = project.agent();
    agent.write("team/base.yml", "max_reworks: 3\n");
    agent.bash(PRINT);
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [no-print]"]);
    agent.bash("sed -i '$d' tax.py");
    assert_has(&agent.stop().told(), &["team/base.yml"]);
}

#[test]
fn an_ignored_outside_or_excluded_file_of_the_chain_is_watched() {
    for place in ["build/base.yml", "../outside.yml", "vendor/base.yml"] {
        for snapshots in [true, false] {
            println!("case: {place}, with snapshots: {snapshots}");
            let config = format!("extends: {place}\nexclude: [vendor]\n");
            let project = Project::committed(&[(".stopgate.yml", &config)]);
            project.write(place, NO_PRINT);
            let agent = project.agent_named("session", snapshots);
            agent.write(place, "max_reworks: 0\n");
            let name = place.rsplit('/').next().unwrap();
            assert_has(&agent.stop().told(), &["gate-changed", name]);
        }
    }
}
