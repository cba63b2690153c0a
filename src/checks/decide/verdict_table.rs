//! The verdicts of `docs/checks.md`, as tables. A row gives the runs that `decide` asks for, in
//! order, and what it makes of them.

use super::{Case, Decision, Proof, Recorded, Runs, decide};
use crate::change::ChangeSet;
use crate::checks::builtin;
use crate::checks::detect::Detected;
use crate::checks::formats::{self, failure};
use crate::checks::job::Step::{self, Baseline, CleanBaseline, Control, Current, Rerun};
use crate::checks::job::{Target, Task};
use crate::checks::results::{FailedTest, Test, UnformattedFile};
use crate::checks::run::Run;
use crate::checks::spec::Check;
use crate::config::Config;
use crate::exec::{Breakdown, Exit};
use crate::isolate::Isolation;
use crate::tree::Tree;
use crate::trust::Trust;

/// The change renames `total`, and adds the test `test_new` on line 2.
const CHANGE: [[&str; 3]; 2] = [
    [
        "cart.py",
        "def total():\n    pass\n",
        "def amount():\n    pass\n",
    ],
    [
        "test_cart.py",
        "import cart\ndef test_old(): ...\n",
        "import cart\ndef test_new(): ...\ndef test_old(): ...\n",
    ],
];
const REFUSED: &str = "old: Connection refused";

/// An isolated run of tests, each written as `name` if it passes and as `name: output` if it fails.
fn tests(outcomes: &[&str]) -> Run {
    let mut run = Run::default();
    run.place.isolation = Isolation::Overlay;
    for outcome in outcomes {
        let (name, output) = outcome.split_once(": ").unwrap_or((outcome, ""));
        let test = Test::new("test_cart.py", &format!("test_{name}"));
        match output {
            "" => run.results.passed.push(test),
            _ => run
                .results
                .failed
                .push(FailedTest::new(test, "", 1, output)),
        }
    }
    if run.results.is_clean() {
        run
    } else {
        exiting(run, "failed")
    }
}

fn passes() -> Run {
    tests(&[])
}

fn exiting(run: Run, output: &str) -> Run {
    Run {
        exit: Exit::Code(1),
        failure: Some(failure::of_command(output)),
        ..run
    }
}

fn prints(output: &str) -> Run {
    let mut run = exiting(passes(), output);
    run.results.diagnostics = formats::diagnostics(output);
    run
}

fn breaks(kind: Breakdown) -> Run {
    Run {
        breakdown: Some((kind, String::new())),
        ..prints("it broke")
    }
}

fn denied(mut run: Run) -> Run {
    run.denials.insert("127.0.0.1:5432".to_owned(), 1);
    run
}

fn direct(mut run: Run) -> Run {
    run.place.isolation = Isolation::None;
    run
}

#[derive(Default)]
struct Given {
    recorded: Option<Run>,
    has_new_output: bool,
    is_by_hand: bool,
}

impl Given {
    fn recorded(run: Run) -> Self {
        Self {
            recorded: Some(run),
            ..Self::default()
        }
    }

    /// `expected` has each fault's proof, then each gap's name, or else `silent`.
    #[track_caller]
    fn assert<const N: usize>(self, script: [(Step, Run); N], expected: &str) {
        let (change, tree) = (
            ChangeSet::of_texts(&CHANGE),
            Tree::of_paths(&["cart.py", "due.py", "test_cart.py"]),
        );
        let pytest = Detected {
            tool: builtin::ALL.iter().find(|tool| tool.id == "pytest"),
            roles: vec![builtin::Role::Test],
            operands: Some(Vec::new()),
            ..Detected::default()
        };
        let task = Task::new(
            Check::detected(&pytest, &Config::default(), &Trust::default()),
            Target::default(),
        );
        let case = Case {
            task: &task,
            change: &change,
            tree: &tree,
            earlier_tree: &tree,
            has_new_output: self.has_new_output,
            trusts_recorded_failures: !self.is_by_hand,
        };
        let mut runs = Runs {
            recorded: self.recorded.map(|run| Recorded {
                run,
                is_complete: true,
            }),
            done: Vec::new(),
        };
        for (step, run) in script {
            let Decision::Run(job) = decide(&case, &runs) else {
                panic!("{step:?} was not asked for")
            };
            assert_eq!(job.step, step);
            runs.done.push((job, Ok(run)));
        }
        let judgement = match decide(&case, &runs) {
            Decision::Done(judgement) => judgement,
            Decision::Run(job) => panic!("{:?} was asked for too", job.step),
        };
        let faults = judgement.faults.iter().map(|fault| match &fault.proof {
            Proof::Doubtful(doubt) => format!("warns {doubt:?}"),
            Proof::Pending(step) => panic!("{step:?} was never asked for"),
            proof => format!("blocks {proof:?}"),
        });
        let gaps = judgement
            .gaps
            .iter()
            .map(|gap| format!("unchecked {gap:?}"));
        let names = faults
            .chain(gaps)
            .map(|text| text.split('(').next().unwrap().to_owned());
        let verdict = Vec::from_iter(names).join(", ");
        assert_eq!(
            if verdict.is_empty() {
                "silent"
            } else {
                &verdict
            },
            expected
        );
    }
}

#[track_caller]
fn assert<const N: usize>(script: [(Step, Run); N], expected: &str) {
    Given::default().assert(script, expected);
}

#[test]
fn a_pass_takes_one_run() {
    assert([(Current, tests(&["old"]))], "silent");
}

#[test]
fn a_diagnostic_is_compared_with_the_baseline() {
    for (now, before, expected) in [
        ("due.py:3: no good", passes(), "blocks Regressed"),
        ("due.py:3: no good", prints("due.py:9: no good"), "silent"),
        (
            "due.py:3: `amount` is no good",
            prints("due.py:3: `total` is no good"),
            "silent",
        ),
        (
            "due.py:3: `other` is no good",
            prints("due.py:3: `total` is no good"),
            "blocks Regressed",
        ),
        (
            "due.py:3: no good",
            prints("due.py:1: syntax error"),
            "warns MayHaveBeenHidden",
        ),
        (
            "due.py:3: no good",
            breaks(Breakdown::Crash),
            "warns NoBaseline",
        ),
        (
            "cart.py:1: no good",
            breaks(Breakdown::Crash),
            "blocks Written",
        ),
        ("dist/cart.py:1: no good", passes(), "warns FileIsIgnored"),
    ] {
        assert([(Current, prints(now)), (Baseline, before)], expected);
    }
}

#[test]
fn a_test_has_to_fail_twice_to_block() {
    for (name, again, expected) in [
        ("old: no", tests(&["old: no"]), "blocks Regressed"),
        ("new: no", tests(&["new: no"]), "blocks Written"),
        ("old: no", tests(&["old"]), "warns Flaky"),
        ("old: no", breaks(Breakdown::Crash), "warns NotRepeated"),
    ] {
        assert(
            [
                (Current, tests(&[name])),
                (Baseline, tests(&["old"])),
                (Rerun, again),
            ],
            expected,
        );
    }
}

#[test]
fn only_the_same_failure_of_a_test_is_old() {
    for (now, before, expected) in [
        (&["old: 5 is not 2"][..], &["old: 1 is not 2"][..], "silent"),
        (
            &["old: `amount` failed in 0.2 s"],
            &["old: `total` failed in 0.4 s"],
            "silent",
        ),
        (
            &["old: wrong sum"],
            &["old: no such column"],
            "warns FailedOtherwise",
        ),
        (&["new: 1 is not 2"], &["gone: 1 is not 2"], "silent"),
        (
            &["rows[0]", "rows[1]: 2 is not 9"],
            &["rows[0]: 2 is not 9", "rows[1]"],
            "silent",
        ),
        (&["unknown: no"], &[], "warns NoBaseline"),
    ] {
        assert([(Current, tests(now)), (Baseline, tests(before))], expected);
    }
}

#[test]
fn a_test_that_fails_at_another_assertion_is_not_old() {
    let mut now = tests(&["old: 1 is not 2"]);
    now.results.failed[0].line = 7;
    assert(
        [(Current, now), (Baseline, tests(&["old: 1 is not 2"]))],
        "warns FailedOtherwise",
    );
}

#[test]
fn an_old_failure_hides_no_new_one() {
    let now = || tests(&["red: no", "old: no"]);
    assert(
        [
            (Current, now()),
            (Baseline, tests(&["red: no", "old"])),
            (Rerun, now()),
        ],
        "blocks Regressed",
    );
}

#[test]
fn a_breakdown_blocks_only_if_the_change_caused_it() {
    for kind in [
        Breakdown::MissingProgram,
        Breakdown::Crash,
        Breakdown::Timeout,
        Breakdown::NoResult,
    ] {
        assert(
            [
                (Current, breaks(kind)),
                (Baseline, passes()),
                (Rerun, breaks(kind)),
            ],
            "blocks Regressed",
        );
        assert(
            [(Current, breaks(kind)), (Baseline, breaks(kind))],
            "unchecked Breakdown",
        );
    }
    let slow = || breaks(Breakdown::Timeout);
    assert(
        [(Current, slow()), (Baseline, passes()), (Rerun, passes())],
        "unchecked Breakdown",
    );
    assert(
        [
            (Current, slow()),
            (Baseline, prints("due.py:1: syntax error")),
        ],
        "unchecked Breakdown",
    );
}

#[test]
fn a_command_that_fails_as_a_whole_is_compared_by_its_output() {
    let fails = || prints("FAIL one");
    assert([(Current, fails()), (Baseline, fails())], "silent");
    assert(
        [(Current, fails()), (Baseline, prints("FAIL two"))],
        "warns FailedOtherwise",
    );
    assert(
        [(Current, fails()), (Baseline, passes()), (Rerun, fails())],
        "blocks Regressed",
    );
}

#[test]
fn what_isolation_withholds_is_never_old_and_never_a_block() {
    let withheld = |test| denied(tests(&[test]));
    let warned = "warns Isolation, unchecked Isolation";
    for test in [REFUSED, "old: status 500"] {
        assert(
            [(Current, withheld(test)), (Baseline, withheld(test))],
            "unchecked Isolation",
        );
    }
    assert(
        [(Current, withheld(REFUSED)), (Baseline, tests(&["old"]))],
        warned,
    );
    for test in ["old: status 500", "new: status 500"] {
        assert(
            [
                (Current, withheld(test)),
                (Baseline, tests(&["old"])),
                (Rerun, withheld(test)),
            ],
            warned,
        );
    }
    assert(
        [
            (Current, tests(&["old: Read-only file system"])),
            (Baseline, tests(&["old"])),
        ],
        warned,
    );
}

#[test]
fn a_regression_blocks_beside_tests_that_need_a_service() {
    let now = || denied(tests(&["db: Connection refused", "old: no"]));
    let before = denied(tests(&["db: Connection refused", "old"]));
    assert(
        [(Current, now()), (Baseline, before), (Rerun, now())],
        "blocks Regressed, unchecked Isolation",
    );
}

#[test]
fn a_refused_connection_to_the_tests_own_server_is_a_failure_like_any_other() {
    assert(
        [
            (Current, tests(&[REFUSED])),
            (Baseline, tests(&["old"])),
            (Rerun, tests(&[REFUSED])),
        ],
        "blocks Regressed",
    );
}

#[test]
fn a_direct_failure_is_repeated_where_its_baseline_ran() {
    for (control, expected) in [
        ("old: no", "blocks Regressed"),
        ("old", "warns OnlyInProject"),
    ] {
        let now = direct(tests(&["old: no"]));
        assert(
            [
                (Current, now),
                (Baseline, tests(&["old"])),
                (Control, tests(&[control])),
            ],
            expected,
        );
    }
}

#[test]
fn a_direct_test_that_needs_a_service_is_compared_with_its_last_run() {
    let (now, before) = (|| direct(tests(&["old: no"])), || denied(tests(&[REFUSED])));
    let passed = || Given::recorded(direct(tests(&["old"])));
    passed().assert(
        [(Current, now()), (Baseline, before()), (Rerun, now())],
        "blocks Regressed",
    );
    passed().assert(
        [(Current, direct(tests(&[REFUSED]))), (Baseline, before())],
        "warns NoService",
    );
    assert(
        [(Current, now()), (Baseline, before())],
        "warns BaselineNeedsService",
    );
}

#[test]
fn a_record_excuses_the_same_failure_at_a_stop_and_proves_no_new_one() {
    let red = || tests(&["old: no"]);
    Given::recorded(red()).assert([(Current, red())], "silent");
    Given::recorded(tests(&["old"])).assert([(Current, red()), (Baseline, red())], "silent");
    let by_hand = Given {
        is_by_hand: true,
        ..Given::recorded(red())
    };
    by_hand.assert([(Current, red()), (Baseline, red())], "silent");
}

#[test]
fn a_failure_is_not_old_by_what_the_turn_built() {
    let red = || tests(&["old: no"]);
    for (clean, expected) in [
        (red(), "silent"),
        (tests(&["old: no module"]), "warns MayComeFromNewOutput"),
    ] {
        let given = Given {
            has_new_output: true,
            ..Given::default()
        };
        given.assert(
            [(Current, red()), (Baseline, red()), (CleanBaseline, clean)],
            expected,
        );
    }
}

#[test]
fn a_new_test_that_the_baseline_ran_from_a_stale_build_is_the_changes_own() {
    let red = || tests(&["new: boom"]);
    let given = Given {
        has_new_output: true,
        ..Given::default()
    };
    given.assert(
        [
            (Current, red()),
            (Baseline, red()),
            (CleanBaseline, passes()),
            (Rerun, red()),
        ],
        "blocks Written",
    );
}

#[test]
fn an_old_failure_hides_no_failure_of_a_later_step() {
    let mut now = prints("due.py:3: no good");
    now.exit = Exit::Code(2);
    assert(
        [(Current, now), (Baseline, prints("due.py:3: no good"))],
        "warns UnexplainedExit",
    );
    let [now, before] = ["not ok 1\nnot ok 2\ndone", "not ok 1\nok 2\ndone"].map(prints);
    assert(
        [(Current, now), (Baseline, before)],
        "warns FailedOtherwise",
    );
}

#[test]
fn tests_that_skip_when_they_are_denied_their_service_are_reported() {
    let mut run = denied(tests(&["old"]));
    assert([(Current, run.clone())], "silent");
    run.results.skipped = 1;
    assert([(Current, run)], "unchecked Isolation");
}

#[test]
fn a_new_test_blocks_beside_a_connection_that_was_denied_before_too() {
    let now = || denied(tests(&["new: no"]));
    assert(
        [
            (Current, now()),
            (Baseline, denied(tests(&["old"]))),
            (Rerun, now()),
        ],
        "blocks Written",
    );
}

#[test]
fn a_recorded_failure_of_another_suite_excuses_nothing() {
    let in_suite = |suite: &str| {
        let mut run = tests(&["old: no"]);
        run.results.failed[0].test.suite = suite.to_owned();
        run.results.failed[0].path = suite.to_owned();
        run
    };
    let script = [(Current, in_suite("due.py")), (Baseline, passes())];
    Given::recorded(in_suite("other.py")).assert(script, "warns NoBaseline");
}

#[test]
fn a_file_must_not_lose_its_formatting() {
    let unformatted = || {
        let mut run = passes();
        run.results
            .unformatted
            .push(UnformattedFile::new("cart.py"));
        run
    };
    assert(
        [(Current, unformatted()), (Baseline, passes())],
        "blocks Regressed",
    );
    assert(
        [(Current, unformatted()), (Baseline, unformatted())],
        "silent",
    );
}
