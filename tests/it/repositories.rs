//! Every kind of repository gives the right verdict, and stays as it was.

use crate::support::{Project, assert_has};

const LOCK: &str = "lock=$(git rev-parse --git-path index.lock)";
const CHECKSUMS: &str =
    "find \"$(git rev-parse --git-common-dir)\" -type f -exec cksum {} + | sort";

/// `init` makes the repository, and `then` puts it into its state after the first commit.
fn assert_works(init: &str, then: &str) {
    let project = Project::unversioned();
    project.write("far/away.py", "A = 1\n");
    project.sh(&format!("{init}\ngit add -A; git commit -qm start\n{then}"));
    assert_works_in(&project);
}

fn assert_works_in(project: &Project) {
    let before = project.sh(CHECKSUMS);
    let agent = project.agent();
    agent.edit("legacy.py", "title", "upper");
    agent.bash("find . -name tax.py | xargs sed -i '$a breakpoint()'");
    agent.write("new.py", "from .far.away import A\n");
    assert_eq!(agent.stop().blocked(), ["tax.py:6 [debugger]"]);
    assert_eq!(
        project.check("--worktree").findings(),
        ["tax.py:6 debugger block"]
    );
    assert_eq!(project.sh(CHECKSUMS), before);

    project.sh(&format!(
        "{LOCK}; rm -f \"$lock\"; git add tax.py legacy.py new.py; touch \"$lock\""
    ));
    let before = project.sh(CHECKSUMS);
    assert_eq!(
        project.check("--staged").findings(),
        ["tax.py:6 debugger block"]
    );
    assert_eq!(project.sh(CHECKSUMS), before);
    project.sh(&format!("{LOCK}; rm -f \"$lock\"; git commit -qm work"));
    let before = project.sh(CHECKSUMS);
    let range = project.check("--range HEAD~..HEAD");
    assert_eq!(
        (range.findings(), range.unchecked()),
        (vec!["tax.py:6 debugger block".to_owned()], "[]".to_owned())
    );
    assert_eq!(project.sh(CHECKSUMS), before);
}

#[test]
fn reftable() {
    // Git has had the format since 2.45. An older one ignores the variable.
    assert_works("GIT_DEFAULT_REF_FORMAT=reftable git init -q", "");
}

#[test]
fn sha_256() {
    assert_works("git init -q --object-format=sha256", "");
}

#[test]
fn split_index() {
    assert_works("git init -q", "git update-index --split-index");
}

#[test]
fn sparse_checkout_and_sparse_index() {
    assert_works("git init -q", "git sparse-checkout set web");
    assert_works("git init -q", "git sparse-checkout set --sparse-index web");
}

#[test]
fn partial_and_shallow_clones() {
    for option in ["--filter=blob:none", "--depth=1"] {
        let clone = format!(
            "git commit -q --allow-empty -m more; git config uploadpack.allowFilter true; mv .git ../origin; rm -r ./* .gitignore; git clone -q {option} \"file://$HOME/origin\" ."
        );
        assert_works("git init -q", &clone);
    }
}

#[test]
fn a_blob_that_a_clone_lacks_is_unchecked_and_not_fetched() {
    let project = Project::new();
    project.sh("echo 'breakpoint()' >> tax.py; git commit -qam fault; git config uploadpack.allowFilter true");
    project.sh("git clone -q --filter=blob:none \"file://$PWD\" ../partial");
    let before = project.sh(&format!("cd ../partial; {CHECKSUMS}"));
    assert_has(
        &project
            .check("-C ../partial --range HEAD~..HEAD")
            .unchecked(),
        &["tax.py", "missing from this clone"],
    );
    assert_eq!(project.sh(&format!("cd ../partial; {CHECKSUMS}")), before);
}

#[test]
fn lfs_and_other_clean_filters_are_never_run() {
    let pointer = "cat > /dev/null; echo $$ >> .git/filter-ran; echo version https://git-lfs.github.com/spec/v1";
    let init = format!(
        "git init -q; git config filter.lfs.clean '{pointer}'; echo 'prices.json filter=lfs' > .gitattributes"
    );
    assert_works(&init, "echo '{' > prices.json");
    let init = "git init -q; git config filter.up.clean 'tr a-z A-Z; echo $$ >> .git/filter-ran'; echo 'cart.py filter=up' > .gitattributes";
    assert_works(init, "touch -t 203701010000 cart.py");
}

#[test]
fn autocrlf() {
    assert_works(
        "git init -q; git config core.autocrlf true; printf '#!/bin/sh\\necho hello\\n' > run.sh",
        "rm *.py run.sh; git checkout -q .; printf 'echo more\\r\\n' >> run.sh",
    );
}

#[test]
fn a_linked_worktree() {
    assert_works(
        "git init -q",
        "mkdir ../main; mv .git ../main; rm -r ./* .gitignore; git -C ../main worktree add -q -b side \"$PWD\"",
    );
}

#[test]
fn a_rebase_in_progress() {
    assert_works(
        "git init -q",
        "git commit -q --allow-empty -m more; GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi --keep-empty HEAD~",
    );
}

#[test]
fn a_held_index_lock() {
    assert_works("git init -q", "touch .git/index.lock");
}

#[test]
fn no_first_commit() {
    let project = Project::unversioned();
    project.sh("git init -q");
    let (agent, before) = (project.agent(), project.sh(CHECKSUMS));
    agent.bash("find . -name '*.py' | xargs sed -i '/^RATE/a breakpoint()'");
    assert_eq!(agent.stop().blocked(), ["tax.py:2 [debugger]"]);
    assert_eq!(project.sh(CHECKSUMS), before);
    project.sh("git add tax.py");
    assert_eq!(
        project.check("--staged").findings(),
        ["tax.py:2 debugger block"]
    );
}

#[test]
fn a_submodule() {
    let project = Project::new();
    project.sh("git clone -q . ../library; git -c protocol.file.allow=always submodule add -q \"$HOME/library\" library; git commit -qm add");
    let (agent, before) = (project.agent(), project.sh(CHECKSUMS));
    agent.edit("library/legacy.py", "title", "upper");
    agent.bash("cd library && sed -i '$a breakpoint()' tax.py");
    assert_eq!(agent.stop().blocked(), ["library/tax.py:6 [debugger]"]);
    assert_eq!(
        project.check("-C library --worktree").findings(),
        ["tax.py:6 debugger block"]
    );
    assert_eq!(project.stopgate("check --worktree").out, "ALLOW\n");
    assert_eq!(project.sh(CHECKSUMS), before);
}
