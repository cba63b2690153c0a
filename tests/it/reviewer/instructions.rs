//! Which of a project's instructions the ready-made reviewer judges by.

use super::{
    SENTENCE, asked, finding, float_finding, stop_after_a_float, with_reviewer, write_a_float,
};
use crate::support::{assert_has, assert_lacks};

/// What the turn removed is still a criterion. What it added is none, and so only warns.
#[test]
fn the_instructions_count_as_they_stood_before_the_turn() {
    let added = "A count is never taken from a list.";
    let findings = [
        float_finding(),
        finding(9, "return len(list(prices))", added),
    ];
    let project = with_reviewer(&findings, &[]);
    let agent = project.agent();
    agent.write("CLAUDE.md", &format!("# Shop\n\n{added}\n"));
    write_a_float(&agent);
    agent.edit("cart.py", "(prices)\n", "(list(prices))\n");
    assert_eq!(agent.stop().blocked(), ["cart.py:2 [reviewer]"]);
}

#[test]
fn the_user_is_told_when_a_turn_empties_the_instructions() {
    let project = with_reviewer(&[], &[]);
    let agent = project.agent();
    agent.write("CLAUDE.md", "# Shop\n");
    assert_has(&agent.stop().told(), &["CLAUDE.md"]);
}

#[test]
fn imports_and_links_are_followed_only_to_files_of_the_repository() {
    let imports =
        "See @docs/style.md, @build/notes.md, @../private.md @out.md @.git/config `@code.md`";
    let files = [
        ("CLAUDE.md", imports),
        ("docs/style.md", "Style. @more.md\n"),
        ("docs/more.md", "MORE @style.md\n"),
        ("code.md", "HIDDEN"),
        ("web/AGENTS.md", "HIDDEN"),
    ];
    let project = with_reviewer(&[], &files);
    project.write("build/notes.md", "HIDDEN");
    project.write("../private.md", "HIDDEN");
    project.sh("ln -s ../private.md out.md; ln -s docs/more.md AGENTS.md");
    stop_after_a_float(&project);
    let question = asked(&project);
    assert_eq!(question.matches("MORE").count(), 1, "{question}");
    assert_lacks(&question, &["HIDDEN", "[core]"]);
}

#[test]
fn the_rule_of_one_folder_blocks_nothing_in_another() {
    let project = with_reviewer(&[float_finding()], &[("web/AGENTS.md", SENTENCE)]);
    project.sh("git rm -q CLAUDE.md; git commit -qm 'No instructions at the root'");
    let agent = project.agent();
    write_a_float(&agent);
    agent.bash("echo 'let rows;' >> web/view.js");
    assert_has(&agent.stop().told(), &["cart.py:2"]);
    assert_has(&asked(&project), &[SENTENCE]);
}

#[test]
fn named_instructions_replace_the_usual_ones_and_criteria_add_to_them() {
    let config =
        "reviewer: {use: claude, instructions: [style.md, gone.md], criteria: [Use integers.]}";
    let files = [(".stopgate.yml", config), ("style.md", "STYLE")];
    let project = with_reviewer(&[finding(2, "amount = 0.0", "Use integers.")], &files);
    let agent = project.agent();
    write_a_float(&agent);
    assert_eq!(agent.stop().blocked_files(), ["cart.py"]);
    assert_has(&agent.stop().told(), &["gone.md"]);
    assert_has(&asked(&project), &["STYLE"]);
    assert_lacks(&asked(&project), &[SENTENCE]);
}

#[test]
fn a_rule_of_claude_code_holds_for_its_paths() {
    for (paths, holds) in [("*.{py,pyi}", true), ("web/**", false)] {
        let rule = format!("---\npaths:\n  - \"{paths}\"\n---\n\n{SENTENCE}\n");
        let files = [
            ("CLAUDE.md", "# Shop\n"),
            (".claude/rules/shop/money.md", &rule),
        ];
        let project = with_reviewer(&[float_finding()], &files);
        assert_eq!(stop_after_a_float(&project).is_block(), holds, "{paths}");
        assert_eq!(asked(&project).contains(SENTENCE), holds, "{paths}");
    }
}
