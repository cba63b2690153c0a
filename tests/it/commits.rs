//! Real commits through the pre-commit hook, and the selectors that git names.

use crate::support::{NOTHING, Project, assert_has};

fn guarded() -> Project {
    let project = Project::new();
    project.sh("stopgate install --git");
    project
}

#[track_caller]
fn assert_refused(project: &Project, command: &str, place: &str) {
    let done = project.try_sh(command);
    assert_eq!(done.code, 1, "{done:?}");
    assert_has(&done.err, &[&format!("BLOCK: {place} ")]);
    assert!(!done.err.contains("more)"), "{done:?}");
}

#[test]
fn a_commit_is_refused_for_what_it_would_commit_and_nothing_else() {
    let project = guarded();
    project.sh("echo 'breakpoint()' >> tax.py; echo 'A = 1' >> cart.py; echo 'debugger;' > draft.js; git add cart.py");
    assert_refused(&project, "git commit -qam all", "tax.py:6");
    assert_refused(&project, "git commit -qm one tax.py", "tax.py:6");
    project.sh("git commit -qm clean; git add tax.py; git show HEAD:tax.py > tax.py");
    assert_refused(&project, "git commit -qm staged", "tax.py:6");
    project.sh("echo 'B = 1' >> cart.py; git commit -qm other cart.py");
    project.sh("echo 'C = 1' >> legacy.py; cd web; git commit -qam 'the working tree is clean'");
}

#[test]
fn a_merge_is_refused_only_for_its_own_lines() {
    let project = guarded();
    project.sh("git switch -qc topic; sed -i s/20/30/ tax.py; echo 'breakpoint()' | tee -a tax.py >> cart.py; git commit -nqam topic");
    project.sh("git switch -q main; sed -i s/20/40/ tax.py; git commit -qam main; git merge topic || git add tax.py");
    assert_refused(&project, "git commit -qm merge", "tax.py:1");
    project.sh("git checkout -q topic -- tax.py; sed -i s/30/35/ tax.py; git commit -qam merge");
    assert_eq!(project.check("--range HEAD").findings(), NOTHING);
}

#[test]
fn a_merge_with_a_rename_answers_only_for_its_own_lines() {
    let rates: String = (0..30)
        .map(|number| format!("RATE_{number} = {number}\n"))
        .collect();
    let project = Project::committed(&[("rates.py", &rates)]);
    project.sh("git switch -qc topic; echo 'breakpoint()' >> rates.py; git commit -qam topic");
    project.sh("git switch -q main; git mv rates.py levies.py; git commit -qm rename");
    project.sh("git merge -q --no-commit topic; grep -q breakpoint levies.py");
    project.sh("sed -i '1a breakpoint()' levies.py; git add -A");
    let own = ["levies.py:2 debugger block"];
    assert_eq!(project.check("--staged").findings(), own);
    project.sh("git commit -qm merge");
    assert_eq!(project.check("--range HEAD").findings(), own);
}

#[test]
fn a_commit_goes_ahead_when_the_review_cannot_run() {
    let project = guarded();
    let done = project.try_sh("STOPGATE_MODE=nonsense git commit -q --allow-empty -m work");
    assert_eq!(done.code, 0);
    assert_has(&done.err, &["STOPGATE_MODE", "without a review"]);
}

#[test]
fn ranges_are_read_from_the_objects_even_in_a_bare_repository() {
    let project = Project::new();
    project.sh("git switch -qc topic; echo 'breakpoint()' >> tax.py; git commit -qam topic; git switch -q main");
    project.sh("sed -i 3d legacy.py; git commit -qam mend; git clone -q --bare . ../bare.git");
    assert_eq!(
        project.check("--range main...topic").findings(),
        ["tax.py:6 debugger block"]
    );
    assert_eq!(
        project
            .check("-C ../bare.git --range main..topic")
            .findings(),
        ["legacy.py:3 debugger block", "tax.py:6 debugger block"]
    );
    let unknown = project.check("--range main..nowhere");
    assert_eq!(unknown.code, 2);
    assert_has(&unknown.err, &["`nowhere` is not a commit"]);
}

#[test]
fn with_no_session_check_reviews_the_working_tree() {
    let project = Project::new();
    project.sh("echo 'debugger;' > web/new.js; echo 'debugger;' > ignored.js; echo ignored.js >> .gitignore");
    assert_eq!(
        project.check("").findings(),
        ["web/new.js:1 debugger block"]
    );
    assert_eq!(project.check("--staged").findings(), NOTHING);
    assert_eq!(Project::bare().check("--staged").code, 2);
}

#[test]
fn the_diff_is_a_patch_that_git_applies() {
    let project = Project::new();
    project
        .sh("git mv legacy.py audit.py; echo 'A = 1' >> audit.py; git rm -q tax.py; printf x > 'a b.txt'; git add -A");
    assert_eq!(
        project.stopgate("diff --staged --name-only").out,
        "a b.txt\naudit.py\ntax.py\n"
    );
    project.sh("stopgate diff --staged > ../patch; tree=$(git write-tree); git reset -q --hard; git apply --index ../patch; test $tree = $(git write-tree)");
}

#[test]
fn a_mistake_in_the_config_leaves_the_built_in_rules_on() {
    for config in ["extends: [gone.yml]\n", "max_rework: 2\n"] {
        let project = Project::new();
        project.write(".stopgate.yml", config);
        let clean = project.try_sh("stopgate install --git; git add -A; git commit -qm config");
        assert_eq!(clean.code, 0);
        assert_has(&clean.err, &[".stopgate.yml:1", "only the built-in rules"]);
        project.append("tax.py", "breakpoint()\n");
        assert_eq!(project.try_sh("git commit -qam fault").code, 1);
        assert_eq!(project.stopgate("check --staged").code, 2);
    }
}
