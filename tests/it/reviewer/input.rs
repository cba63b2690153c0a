//! What the ready-made reviewer is shown of a turn, and what is kept from it.

use super::{SENTENCE, asked, finding, stop_after_a_float, with_reviewer, write_a_float};
use crate::support::{NOTHING, assert_has, assert_lacks, token};

#[test]
fn it_sees_the_instructions_the_prompt_the_change_and_the_last_message() {
    let prompt = "Let the total hold fractions";
    let answer = "The total now starts as a float.";
    let project = with_reviewer(&[], &[]);
    let agent = project.agent_asked(prompt);
    write_a_float(&agent);
    assert_eq!(agent.stop_saying(answer).blocked(), NOTHING);
    assert_has(
        &asked(&project),
        &[SENTENCE, prompt, "amount = 0.0", answer],
    );
}

#[test]
fn it_sees_the_whole_function_and_no_secret() {
    let mut job = format!("def run():\n    login('{}')\n", token());
    for number in 0..20 {
        job += &format!("    step_{number}()\n");
    }
    let project = with_reviewer(&[], &[("job.py", &job)]);
    let agent = project.agent_asked(&format!("Use {}", token()));
    agent.edit("job.py", "step_19()", "finish()");
    agent.stop();
    assert_has(&asked(&project), &["step_3()"]);
    assert_lacks(&asked(&project), &[&token()]);
}

#[test]
fn input_past_the_limit_is_cut_by_whole_files() {
    let project = with_reviewer(&[finding(2, "amount = 0.0", "")], &[]);
    let rows: String = (0..60_000)
        .map(|number| format!("row {number}\n"))
        .collect();
    let agent = project.agent();
    agent.write("big.txt", &rows);
    write_a_float(&agent);
    assert_has(&agent.stop().told(), &["big.txt", "no room", "cart.py:2"]);
    assert_lacks(&asked(&project), &["row 1"]);
}

#[test]
fn files_of_settings_and_the_passwords_of_addresses_are_not_sent() {
    let project = with_reviewer(&[], &[(".env", "PASSWORD=plain\nDEBUG=0\n")]);
    let agent = project.agent();
    agent.edit(".env", "=0", "=1");
    agent.bash(r#"echo 'URL = "postgres://bob:' 'plain@db/x"' | tr -d ' ' >> tax.py"#);
    agent.stop();
    assert_has(&asked(&project), &["postgres"]);
    assert_lacks(&asked(&project), &["plain"]);
}

#[test]
fn a_commit_of_the_same_diff_is_not_asked_about_again() {
    let project = with_reviewer(&[], &[]);
    stop_after_a_float(&project);
    let at_the_stop = asked(&project);
    project.sh("git add -A; stopgate check --staged");
    assert_eq!(asked(&project), at_the_stop);
}
