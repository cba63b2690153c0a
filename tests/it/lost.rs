//! `lost-work` and `stopgate lost`.

use crate::support::{Project, assert_has};

const APPLY: &str = "stopgate lost $(stopgate lost | head -1 | cut -c1-8) | git apply";

#[test]
fn any_bytes_come_back_as_they_were() {
    let project = Project::new();
    let files: [(&str, &[u8]); 3] = [
        ("my notés.txt", b"\xef\xbb\xbfone\r\ntwo"),
        ("latin.txt", b"caf\xe9\n"),
        ("web/logo.bin", b"\0\x01logo\xff"),
    ];
    for (path, bytes) in files {
        project.write(path, bytes);
    }
    let agent = project.agent();
    agent.bash("git clean -fdq");
    assert_has(&agent.stop().told(), &["3 warnings", "[lost-work]"]);
    project.sh(APPLY);
    for (path, bytes) in files {
        assert_eq!(std::fs::read(project.root.join(path)).unwrap(), bytes);
    }
    assert_eq!(project.sh("stopgate lost").matches(": back").count(), 3);
}

#[test]
fn work_comes_back_beside_later_edits() {
    let project = Project::new();
    project.append("tax.py", "REDUCED = 5\n");
    let agent = project.agent();
    agent.bash("git restore tax.py");
    agent.edit("tax.py", "20", "21");
    assert_has(&agent.stop().told(), &["tax.py:6 [lost-work]"]);
    project.sh(APPLY);
    assert_has(&project.read("tax.py"), &["RATE = 21", "REDUCED = 5"]);
}

#[test]
fn an_unknown_id_is_an_error_that_says_where_to_look() {
    let done = Project::new().stopgate("lost ../trust");
    assert_eq!(done.code, 2);
    assert_has(&done.err, &["`stopgate lost` lists"]);
}
