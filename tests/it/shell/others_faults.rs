//! Faults that a command only carries along, or that arrive while it runs.

use serde_json::json;

use super::case::Step::{self, Bash, During, Simulated};
use super::case::{BREAK_CART, Case, IMPORTER, USERS_FAULT, USUAL};
use crate::support::Project;

const CLEAN_UP: Step = Bash("find . -name __pycache__ -exec rm -rf {} +; echo the tests run here");
const GENERATOR: &[(&str, &str)] = &[
    (
        "gen.py",
        "open('gen/api.js', 'w').write('debugger;\\nexport const size = 1;\\n')\n",
    ),
    ("gen/api.js", "export const size = 0;\n"),
];

const NOT_THE_TURNS: &[Case] = &[
    Case {
        name: "an old fault is moved by mv",
        steps: &[Bash("mv legacy.py old.py")],
        file: "old.py",
        ..USUAL
    },
    Case {
        name: "an old fault is moved by a script",
        steps: &[Simulated {
            command: "python3 - <<'EOF'\nfrom pathlib import Path\nPath('legacy.py').rename('old.py')\nEOF",
            effect: "mv legacy.py old.py",
        }],
        file: "old.py",
        ..USUAL
    },
    Case {
        name: "a generator runs after rm",
        files: GENERATOR,
        steps: &[Simulated {
            command: "rm -f gen/api.js && python3 gen.py",
            effect: r"rm -f gen/api.js && printf 'debugger;\nexport const size = 1;\n' > gen/api.js",
        }],
        file: "gen/api.js",
        fault: "debugger",
        ..USUAL
    },
    Case {
        name: "the user's line is stashed and popped",
        setup: USERS_FAULT,
        steps: &[Bash("git stash -q"), Bash("git stash pop -q")],
        ..USUAL
    },
    Case {
        name: "the user's line is copied away and moved back",
        setup: USERS_FAULT,
        steps: &[
            Bash("cp cart.py $TMPDIR/saved && git restore cart.py"),
            Bash("mv $TMPDIR/saved cart.py"),
        ],
        ..USUAL
    },
    Case {
        name: "the user saves during a clean-up",
        steps: &[During {
            user: BREAK_CART,
            call: &CLEAN_UP,
        }],
        ..USUAL
    },
];

const IN_DOUBT: &[Case] = &[
    Case {
        name: "the user deletes a file during a clean-up",
        files: &[IMPORTER],
        steps: &[During {
            user: "rm web/view.js",
            call: &CLEAN_UP,
        }],
        file: "web/main.js",
        fault: "view.js",
        ..USUAL
    },
    Case {
        name: "the user saves while xargs edits other files",
        steps: &[During {
            user: BREAK_CART,
            call: &Bash("git grep -l rows | xargs sed -i 's/rows/cells/'"),
        }],
        ..USUAL
    },
    Case {
        name: "the user saves a file that a script only reads",
        steps: &[During {
            user: USERS_FAULT,
            call: &Simulated {
                command: "python3 - <<'EOF'
from pathlib import Path
source = Path('cart.py')
Path('size.txt').write_text(str(len(source.read_text())))
EOF",
                effect: "printf %s $(wc -c < cart.py) > size.txt",
            },
        }],
        ..USUAL
    },
    Case {
        name: "a generator runs, and then another line is edited",
        files: GENERATOR,
        steps: &[Simulated {
            command: "python3 gen.py && perl -pi -e 's/size = 1/size = 2/' gen/api.js",
            effect: r"printf 'debugger;\nexport const size = 2;\n' > gen/api.js",
        }],
        file: "gen/api.js",
        fault: "debugger",
        ..USUAL
    },
    Case {
        name: "another branch arrives by way of a patch",
        setup: "git switch -qc topic; echo 'breakpoint()' >> cart.py; git commit -qam topic; git switch -q main",
        steps: &[
            Bash("git diff main topic > $TMPDIR/topic.diff"),
            Bash("git apply $TMPDIR/topic.diff"),
        ],
        ..USUAL
    },
];

#[test]
fn someone_elses_fault_is_silent() {
    for case in NOT_THE_TURNS {
        assert_eq!(case.play().out, "ALLOW\n", "{}", case.name);
    }
}

#[test]
fn a_fault_of_doubtful_origin_does_not_block() {
    for case in IN_DOUBT {
        let stop = case.play();
        assert!(!stop.is_block(), "{}: {stop:?}", case.name);
    }
}

#[test]
fn the_output_of_a_running_job_does_not_block() {
    let project = Project::new();
    let agent = project.agent();
    let command = "python3 -u job.py > results.json &";
    agent.call("Bash", json!({"command": command}), || {
        project.write("results.json", "{\"rows\": [\n1,\n");
        Ok(json!({}))
    });
    let stop = agent.stop();
    assert!(!stop.is_block(), "{stop:?}");
    assert_eq!(project.logged_stops().len(), 1);
}

#[test]
fn lost_state_does_not_make_the_users_line_the_turns() {
    let project = Project::new();
    project.append("tax.py", "breakpoint()\n");
    let agent = project.agent();
    let rewritten = project.read("tax.py").replace("20", "21");
    agent.bash(&format!("cat > tax.py <<'EOF'\n{rewritten}EOF"));
    std::fs::remove_dir_all(project.state()).unwrap();
    let stop = agent.stop();
    assert!(!stop.is_block(), "{stop:?}");
    assert_eq!(project.logged_stops().len(), 1);
}

#[test]
fn a_file_is_known_after_a_visit_to_a_new_folder() {
    let project = Project::new();
    project.append("tax.py", "breakpoint()\n");
    let agent = project.agent();
    agent.bash("mkdir made && cd made && echo 1 > n.txt && cd ..; mv tax.py levy.py");
    agent.stop_in_silence(&["levy.py"]);
}

#[test]
fn a_copy_does_not_inherit_what_its_source_got_later() {
    let project = Project::committed(&[("make.sh", "echo 'breakpoint()' >> tax.py\n")]);
    let agent = project.agent();
    agent.bash("cp tax.py levy.py; echo 'breakpoint()' >> levy.py; sh make.sh");
    assert_eq!(agent.stop().blocked(), ["levy.py:6 [debugger]"]);
}
