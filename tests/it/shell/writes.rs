//! Which writes of a command are seen, with snapshots and without.

use serde_json::json;

use crate::support::{NOTHING, Project, assert_has, both_ways};

fn blocked_after(setup: &str, command: &str) -> Vec<String> {
    let project = Project::new();
    project.sh(setup);
    let agent = project.agent();
    agent.bash(command);
    agent.stop().blocked()
}

#[test]
fn each_visible_write_is_the_turns() {
    for command in [
        "echo 'breakpoint()' >> tax.py",
        "printf '%s\\n' 'breakpoint()' >> ./tax.py; exit 3",
        "cat >> tax.py <<'EOF'\nbreakpoint()\nEOF",
        "cat <<EOF | tee -a tax.py > /dev/null\nbreakpoint()\nEOF",
        "sed -i '$a breakpoint()' tax.py",
        "sed -i -e '$a breakpoint()' t*.py",
        "sed '$a\\\nbreakpoint()' tax.py > ../new && mv ../new tax.py",
        "find . -name tax.py -exec sed -i '$a breakpoint()' {} +",
        "grep -l RATE *.py | xargs sed -i '$a breakpoint()'",
        "for file in tax.py; do echo 'breakpoint()' >> \"$file\"; done",
        "(cd web && echo 'breakpoint()' >> ../tax.py)",
        "sh -c \"echo 'breakpoint()' >> tax.py\"",
        "echo 'breakpoint()' >> \"$(ls | grep tax)\"",
        "cat > ../fix.sh <<'EOF'\necho 'breakpoint()' >> tax.py\nEOF\nsh ../fix.sh",
        "git apply --unidiff-zero <<'EOF'\n--- a/tax.py\n+++ b/tax.py\n@@ -5,0 +6 @@\n+breakpoint()\nEOF",
        "find . -name tax.py | xargs sed -i '$a breakpoint()' && git commit -qam work",
    ] {
        assert_eq!(
            blocked_after("echo 'breakpoint()' >> cart.py", command),
            ["tax.py:6 [debugger]"],
            "{command}"
        );
    }
}

#[test]
fn a_write_is_found_whichever_way_the_command_goes() {
    for command in [
        "if [ -f tax.py ]; then f=tax.py; else f=cart.py; fi; echo 'breakpoint()' >> $f",
        "f=tax.py; [ -f nope ] && f=cart.py; echo 'breakpoint()' >> $f",
        "mkdir -p web; [ -f tax.py ] || cd web; echo 'breakpoint()' >> tax.py",
        r#"add() { l=$1; shift; echo "$l" >> "$1"; }; add 'breakpoint()' tax.py"#,
        "set -- tax.py; echo 'breakpoint()' >> $1",
    ] {
        assert_eq!(
            blocked_after(":", command),
            ["tax.py:6 [debugger]"],
            "{command}"
        );
    }
}

/// These commands need bash or Python, so the test appends their line for them.
#[test]
fn a_write_is_found_in_a_command_that_goes_beyond_posix() {
    for command in [
        "f=tax; f+=.py; echo 'breakpoint()' >> $f",
        r#"git show HEAD:tax.py | python3 -c 'print(open(0).read() + "breakpoint()")' > tax.py"#,
        "echo 'breakpoint()' >> tax.py; echo 22222222222222222222<tax.py",
        "echo 'breakpoint()' >> tax.py; echo ~22222222222222222222 {a,{1..22222222222222222222}}",
    ] {
        let project = Project::new();
        let agent = project.agent();
        agent.call("Bash", json!({"command": command}), || {
            project.append("tax.py", "breakpoint()\n");
            Ok(json!({}))
        });
        assert_eq!(agent.stop().blocked(), ["tax.py:6 [debugger]"], "{command}");
    }
}

#[test]
fn a_script_counts_only_in_the_turn_that_wrote_it() {
    let project = Project::new();
    let agent = project.agent();
    agent.write("../fix.sh", "echo 'breakpoint()' >> tax.py\n");
    agent.bash("sh ../fix.sh");
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [debugger]"]);
    agent.prompt("Again");
    agent.bash("sh ../fix.sh");
    assert_eq!(agent.stop().blocked(), NOTHING);
}

#[test]
fn what_git_or_a_generator_brings_is_not_the_turns() {
    let topic = "git switch -qc topic; echo 'breakpoint()' >> tax.py; git commit -qam topic; git switch -q main";
    for (setup, command) in [
        (topic, "git merge -q topic && sed -i s/20/21/ tax.py"),
        (
            topic,
            "git checkout -q topic && find . -name '*.py' | xargs sed -i s/20/21/",
        ),
        (topic, "git show topic:tax.py > tax.py"),
        (topic, "git diff main topic | git apply"),
        (
            topic,
            "git cherry-pick topic && echo 'LIMIT = 1' >> tax.py && git commit -qam more",
        ),
        (
            "echo 'breakpoint()' >> tax.py; git stash -q",
            "git stash pop -q; sed -i s/20/21/ tax.py",
        ),
        (
            "echo 'breakpoint()' >> tax.py",
            "git stash -q; sed -i s/0/1/ cart.py; git stash pop -q",
        ),
        (
            "echo 'echo \"debugger;\" >> web/view.js' > make.sh",
            "sed -i s/20/21/ tax.py && sh make.sh",
        ),
        (
            ":",
            "mkdir old && cp -r web legacy.py old && mv legacy.py web/",
        ),
    ] {
        assert_eq!(blocked_after(setup, command), NOTHING, "{command}");
    }
}

#[test]
fn the_turns_own_line_is_found_beside_one_that_git_brought() {
    let topic = "git switch -qc topic; sed -i '1i breakpoint()' tax.py; git commit -qam topic; git switch -q main";
    assert_eq!(
        blocked_after(
            topic,
            "git merge -q topic && sed -i '$a breakpoint()' tax.py"
        ),
        ["tax.py:7 [debugger]"]
    );
}

#[test]
fn a_change_during_a_command_is_someone_elses_or_in_doubt() {
    let project = Project::new();
    let agent = project.agent();
    for command in [
        "cat tax.py",
        "find . -name '*.py' | xargs sed -i s/title/upper/",
    ] {
        agent.call("Bash", json!({"command": command}), || {
            project.append("tax.py", "breakpoint()\n");
            Ok(json!({}))
        });
    }
    assert_has(
        &agent.stop().told(),
        &["1 warning", "tax.py:7", "may be someone else's"],
    );
}

#[test]
fn a_file_from_outside_is_new_to_the_project() {
    both_ways(|project, agent| {
        project.write("../download.py", "breakpoint()\n");
        agent.bash("cp ../download.py new.py");
        assert_eq!(agent.stop().blocked(), ["new.py:1 [debugger]"]);
    });
}

#[test]
fn a_folder_that_goes_is_reported_where_its_files_are_still_imported() {
    for command in ["rm -r web", "mv web ui", "git mv web ui"] {
        both_ways(|project, agent| {
            project.write(
                "app.js",
                "import { render } from \"./web/view.js\";\nrender([]);\n",
            );
            agent.bash(command);
            assert_eq!(
                agent.stop().blocked(),
                ["app.js:1 [broken-import]"],
                "{command}"
            );
        });
    }
}

#[test]
fn a_removed_file_is_reported_where_it_is_still_imported() {
    both_ways(|project, agent| {
        project.write(
            "web/app.js",
            "import { render } from \"./view.js\";\nrender([]);\n",
        );
        agent.bash("rm web/view.js");
        assert_eq!(agent.stop().blocked(), ["web/app.js:1 [broken-import]"]);
    });
}

#[test]
fn without_a_snapshot_only_what_the_command_explains_counts() {
    let project = Project::new();
    let agent = project.agent_without_snapshots();
    agent.bash("cat > web/menu.js <<'EOF'\ndebugger;\nEOF\nsed -i '$a breakpoint()' tax.py");
    assert_eq!(
        agent.stop().blocked(),
        ["tax.py:6 [debugger]", "web/menu.js:1 [debugger]"]
    );
    agent.prompt("Next");
    agent.bash("sed -i s/20/21/ tax.py");
    assert_has(
        &agent.stop().told(),
        &["not checked", "tax.py", "stopgate install"],
    );
}

#[test]
fn a_line_that_arrives_while_sed_runs_is_not_seds() {
    let project = Project::new();
    let agent = project.agent();
    let command = "sed -i -e 's/tax(amount):/levy(amounts)/' -e '1aLIMIT = 5' tax.py && sleep 9";
    agent.call("Bash", json!({"command": command}), || {
        project.sh(&command.replace("sleep 9", "echo 'breakpoint()' >> tax.py"));
        Ok(json!({}))
    });
    assert_eq!(agent.stop().blocked(), ["tax.py:5 [syntax-error]"]);
    let patch = project.sh("stopgate diff");
    assert!(
        patch.contains("+LIMIT") && !patch.contains("+breakpoint"),
        "{patch}"
    );
}

#[test]
fn what_the_turn_wrote_stays_its_own_when_it_moves() {
    both_ways(|_, agent| {
        agent.edit(
            "legacy.py",
            "    return name",
            "    breakpoint()\n    return name",
        );
        agent.bash("git mv legacy.py audit.py");
        agent.write("../draft.js", "debugger;\n");
        agent.bash("mv ../draft.js web/");
        assert_eq!(
            agent.stop().blocked(),
            ["audit.py:8 [debugger]", "web/draft.js:1 [debugger]"]
        );
    });
}
