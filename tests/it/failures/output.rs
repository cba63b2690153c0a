//! What stopgate prints or sends holds no secret, and the project's text stays text.

use regex::Regex;

use crate::support::{ALNUM, NOTHING, Project, assert_has, assert_lacks, random, token};

#[test]
fn the_debug_log_explains_on_stderr_and_shows_no_secret() {
    let project = Project::new();
    project.configure("exclude: [notes/]\n");
    let agent = project.agent();
    agent.bash(&format!("mkdir notes; echo {} > notes/a.txt", token()));
    agent.write("fixtures/a.py", "breakpoint()\n");
    let by_flag = project.stopgate("check -v");
    let by_variable = project.try_sh("STOPGATE_LOG=debug stopgate check");
    for review in [by_flag, by_variable] {
        assert_eq!(review.out, "ALLOW\n");
        assert_has(
            &review.err,
            &[
                "notes/a.txt: skipped, since the config excludes it",
                "fixtures/a.py: `debugger` skips its kind",
            ],
        );
        assert!(!review.err.contains(&token()[..20]), "{}", review.err);
    }
    assert!(!project.stopgate("check").err.contains("debug"));
    assert_eq!(agent.stop().blocked(), NOTHING);
}

/// Edits `retries = 17` in a file, and asserts that no part of a secret is shown with the edit.
fn assert_an_edit_shows_no_secret(file: &str, text: &str, secrets: &[String]) {
    let project = Project::committed(&[(file, text)]);
    project.configure(
        "reviewer:\n  run: cat >> ../asked; echo '{\"findings\":[]}'\n  criteria: [Names say what they hold.]\n",
    );
    let agent = project.agent();
    agent.edit(file, "retries = 17", "retries = 18");
    agent.stop();
    for shown in [project.sh("stopgate diff"), project.read("../asked")] {
        assert_has(&shown, &["retries = 18"]);
        for secret in secrets {
            assert_lacks(&shown, &[&secret[4..20]]);
        }
    }
}

/// The lines of a made-up private key, without its first and last.
fn key_body() -> Vec<String> {
    (0..20)
        .map(|line| random(&line.to_string(), ALNUM, 64))
        .collect()
}

fn key_lines() -> Vec<String> {
    let marker = |word: &str| format!("-----{word} RSA {} KEY-----", "PRIVATE");
    [vec![marker("BEGIN")], key_body(), vec![marker("END")]].concat()
}

#[test]
fn a_key_beside_an_edit_reaches_neither_the_diff_nor_the_reviewer() {
    let text = format!(
        "KEY = \"\"\"{}\"\"\"\nretries = 17\n",
        key_lines().join("\n")
    );
    assert_an_edit_shows_no_secret("keys.py", &text, &key_body());
}

#[test]
fn a_key_in_joined_strings_reaches_neither_the_diff_nor_the_reviewer() {
    let mut text = "const key =\n".to_owned();
    for line in key_lines() {
        text += &format!("  \"{line}\\n\" +\n");
    }
    text += "  \"\";\nlet retries = 17;\n";
    assert_an_edit_shows_no_secret("keys.js", &text, &key_body());
}

#[test]
fn a_password_in_a_name_and_value_pair_reaches_neither_the_diff_nor_the_reviewer() {
    let password = random("password", ALNUM, 24);
    let text = format!("- name: DB_PASSWORD\n  value: {password}\n- args: retries = 17\n");
    assert_an_edit_shows_no_secret("deploy.yml", &text, &[password]);
}

#[test]
fn a_config_error_does_not_repeat_a_secret() {
    let config = format!("max_reworks: {}\n", token());
    let project = Project::committed(&[(".stopgate.yml", &config)]);
    let agent = project.agent();
    agent.edit("tax.py", "20", "21");
    let stop = agent.stop();
    assert_has(&stop.told(), &[".stopgate.yml:1"]);
    assert_lacks(&stop.printed(), &[&token()]);
    for arguments in ["log --format json", "check --worktree", "doctor"] {
        assert_lacks(&project.stopgate(arguments).printed(), &[&token()]);
    }
}

#[test]
fn a_sarif_message_gains_no_link_or_placeholder() {
    let project = Project::new();
    project.write(
        "menu.js",
        "import open from './[help](page){0}.js';\nopen();\n",
    );
    let report = project.stopgate("check --worktree --format sarif").json();
    let results = report["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results.len(), 1, "{report}");
    // SARIF escapes a bracket with a backslash, and a brace by doubling it.
    let unescaped = Regex::new(r"(^|[^\\])\[help\]\(|(^|[^{])\{0\}").unwrap();
    let message = results[0]["message"]["text"].as_str().unwrap();
    assert!(!unescaped.is_match(message), "{message}");
}

#[test]
fn json_holds_no_raw_terminal_or_direction_control() {
    let project = Project::new();
    project.write("menu.js", "debugger; // \u{9b}2J \u{202e}\n");
    let review = project.check("--worktree");
    assert_eq!(review.json()["verdict"], "block");
    assert!(!review.out.contains(['\u{9b}', '\u{202e}']), "{review:?}");
}
