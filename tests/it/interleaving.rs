//! Random interleavings of the agent's and the user's edits to one file.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::support::Project;

#[derive(Clone, Debug)]
struct Move {
    by_agent: bool,
    /// Edit, Write or sed.
    tool: u8,
    place: prop::sample::Index,
    removes: usize,
    /// For each new line, whether it is a fault.
    adds: Vec<bool>,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let one = (
        any::<bool>(),
        0..3u8,
        any::<prop::sample::Index>(),
        0..3usize,
        prop::collection::vec(any::<bool>(), 0..3),
    );
    prop::collection::vec(
        one.prop_map(|(by_agent, tool, place, removes, adds)| Move {
            by_agent,
            tool,
            place,
            removes,
            adds,
        }),
        1..9,
    )
}

/// Returns the reported lines, and the lines of the faults that the agent wrote and left.
fn play(moves: &[Move], snapshots: bool, padding: usize) -> (Vec<usize>, Vec<usize>) {
    let project = Project::bare();
    // Each line with whether the agent wrote it. Numbers keep the lines apart, so ownership is never a guess.
    let mut lines: Vec<(String, bool)> = (0..6)
        .map(|n| {
            (
                if n % 3 == 0 {
                    format!("breakpoint({n})\n")
                } else {
                    format!("value = {n}\n")
                },
                false,
            )
        })
        .collect();
    let tail: String = (0..padding)
        .map(|n| format!("padding_{n} = {n}\n"))
        .collect();
    let text = |lines: &[(String, bool)]| {
        lines
            .iter()
            .map(|(line, _)| line.as_str())
            .collect::<String>()
    };
    project.write("a.py", format!("first = 0\n{}{tail}", text(&lines)));
    project.write(
        ".stopgate.yml",
        "criteria: [{id: marked, regex: 'breakpoint.*'}]\nrules: {debugger: off}\n",
    );
    project.sh("git init -q && git add -A && git commit -qm start");
    let agent = project.agent_named("session", snapshots);
    for (step, next) in moves.iter().enumerate() {
        let start = next.place.index(lines.len() + 1);
        let end = (start + next.removes).min(lines.len());
        let line = |(n, &fault): (usize, &bool)| {
            (
                format!(
                    "{}({step}, {n})\n",
                    if fault { "breakpoint" } else { "print" }
                ),
                next.by_agent,
            )
        };
        let added: Vec<_> = next.adds.iter().enumerate().map(line).collect();
        let anchor = start
            .checked_sub(1)
            .map_or("first = 0\n".to_owned(), |above| lines[above].0.clone());
        let (old, new) = (
            format!("{anchor}{}", text(&lines[start..end])),
            format!("{anchor}{}", text(&added)),
        );
        let removal = if start < end {
            format!("-e '{},{}d'", start + 2, end + 1)
        } else {
            String::new()
        };
        let insertions: String = added
            .iter()
            .map(|(line, _)| format!(" -e '{}a {}'", start + 1, line.trim()))
            .collect();
        lines.splice(start..end, added);
        let whole = format!("first = 0\n{}{tail}", text(&lines));
        match next.tool {
            _ if old == new => {}
            _ if !next.by_agent => project.write("a.py", &whole),
            1 => agent.write("a.py", &whole),
            2 if snapshots => agent.bash(&format!("sed -i {removal}{insertions} a.py")),
            _ => agent.edit("a.py", &old, &new),
        }
        assert_eq!(project.read("a.py"), whole);
    }
    agent.stop();
    let logged = project.stopgate("log --format json").json();
    let reported = logged[0]["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["line"].as_u64().unwrap() as usize)
        .collect();
    (
        reported,
        (2..)
            .zip(&lines)
            .filter(|(_, (line, own))| *own && line.contains("breakpoint"))
            .map(|(number, _)| number)
            .collect(),
    )
}

fn for_random_moves(cases: u32, test: impl Fn(Vec<Move>) -> Result<(), TestCaseError>) {
    let config = Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
        .run(&moves(), test)
        .unwrap();
}

#[test]
fn exactly_the_agents_faults_are_reported() {
    for snapshots in [true, false] {
        for_random_moves(100, |moves| {
            let (reported, own) = play(&moves, snapshots, 0);
            prop_assert_eq!(reported, own);
            Ok(())
        });
    }
}

/// With no snapshot and no original, an edit whose surroundings the user rewrote cannot be placed.
#[test]
fn from_patches_alone_no_line_of_the_users_is_reported() {
    for_random_moves(100, |moves| {
        let (reported, own) = play(&moves, false, 600);
        prop_assert!(
            reported.iter().all(|line| own.contains(line)),
            "{:?} against {:?}",
            reported,
            own
        );
        prop_assert!(reported == own || moves.iter().any(|it| !it.by_agent));
        Ok(())
    });
}
