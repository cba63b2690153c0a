//! The peak memory of a stop, as GNU `time` measures it.

use crate::support::{BINARY, Project, run};

/// The peak in kilobytes, for a turn that edits a large file this often and leaves two faults.
fn peak_after_edits(edits: usize) -> u64 {
    let mut large = String::new();
    for n in 0..5000 {
        large += &format!("def function_{n}(value):\n");
        large += &format!("    total_{n} = value + {n}  # step {n} of it\n");
        large += &format!("    return total_{n}\n\n");
    }
    let project = Project::committed(&[("large.py", &large)]);
    let agent = project.agent();
    for n in 0..edits {
        agent.edit(
            "large.py",
            &format!("value + {n} "),
            &format!("value - {n} "),
        );
    }
    agent.edit(
        "large.py",
        "    return total_7\n",
        "    breakpoint()\n    return total_7\n",
    );
    agent.write("small.py", "breakpoint()\n");
    agent.say("Done.");

    let mut timed_hook = project.command("/usr/bin/time");
    timed_hook.args(["-o", "../peak", "-f", "%M", BINARY, "hook"]);
    let stop = run(&mut timed_hook, &agent.stop_payload());
    assert_eq!(stop.blocked_files(), ["large.py", "small.py"]);
    project.read("../peak").trim().parse().unwrap()
}

#[test]
fn many_small_edits_of_a_large_file_are_one_small_change() {
    let [few, many] = [5, 150].map(peak_after_edits);
    assert!(many < 3 * few, "{many} kB against {few} kB");
}
