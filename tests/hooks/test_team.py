"""What a team needs: levels, shared configs, and `stopgate accept`."""

import json

import pytest
from driver import Project, blocks, is_silent, tells

PRINT = "echo 'print(RATE)' >> tax.py"
NO_PRINT = "criteria:\n  - {id: no-print, regex: 'print\\(', message: Use the logger.%s}\n"


def no_print(level=None):
    return NO_PRINT % (f", level: {level}" if level else "")


def verdicts(project, options="--worktree"):
    """Each finding of `stopgate check`, as {rule: level}."""
    done = project.run(f"stopgate check {options} --format json")
    assert done.returncode in (0, 1), done.stderr
    return {found["rule"]: found["level"] for found in json.loads(done.stdout)["findings"]}


# `level: once`


def test_a_criterion_at_level_once_blocks_once_in_the_hook_and_always_in_check():
    project = Project({".stopgate.yml": no_print("once")})
    agent = project.agent()
    blocks(agent.play(PRINT), "tax.py")
    tells(agent.stop(), "tax.py:6")
    assert project.run("stopgate check --worktree").returncode == 1


def test_a_criterion_at_the_default_level_blocks_again():
    agent = Project({".stopgate.yml": no_print()}).agent()
    blocks(agent.play(PRINT), "tax.py")
    blocks(agent.stop(), "tax.py")


# Several configs.


def test_extends_joins_lists_by_id_and_the_later_file_wins():
    base = (
        no_print()
        + "  - {id: no-eval, regex: 'eval\\(', message: Parse it.}\nrules: {debugger: warn}\n"
    )
    project = Project(
        {"team/base.yml": base, ".stopgate.yml": "extends: [team/base.yml]\n" + no_print("warn")}
    )
    project.sh("echo 'print(eval(\"1\")); breakpoint()' >> tax.py")
    assert verdicts(project) == {"no-print": "warn", "no-eval": "block", "debugger": "warn"}


def test_a_turn_cannot_relax_its_judge_through_an_extended_file():
    project = Project({"team/base.yml": no_print(), ".stopgate.yml": "extends: [team/base.yml]\n"})
    agent = project.agent()
    blocks(agent.play(("write", "team/base.yml", "max_reworks: 3\n"), PRINT), "tax.py")
    tells(agent.play("sed -i '$d' tax.py"), "team/base.yml")


def test_a_missing_extended_file_is_an_error_that_names_it():
    done = Project({".stopgate.yml": "extends: [team/gone.yml]\n"}).run("stopgate check --worktree")
    assert done.returncode == 2 and "team/gone.yml" in done.stderr, done.stderr


def test_the_users_config_applies_and_the_projects_wins():
    project = Project()
    project.env["XDG_CONFIG_HOME"] = project.home + "/settings"
    project.write("../settings/stopgate/config.yml", no_print() + "rules: {debugger: warn}\n")
    blocks(project.agent().play(PRINT, "echo 'debugger;' >> web/view.js"), "tax.py")
    project.write(".stopgate.yml", "rules: {debugger: block}\n")
    found = verdicts(project)
    assert (found["no-print"], found["debugger"]) == ("block", "block")


def test_another_config_can_be_tried_with_check_and_replay():
    project = Project(setup=PRINT)
    project.write("../trial.yml", no_print())
    assert verdicts(project) == {}
    assert verdicts(project, "--worktree --config ../trial.yml") == {"no-print": "block"}
    project.sh("git commit -qam print")
    assert "tax.py:6" in project.sh("stopgate replay --commits 1 --config ../trial.yml")


@pytest.mark.parametrize(
    ("files", "place", "words"),
    [
        (
            {"a.yml": "# Ours\nextends: b/c.yml\n", "b/c.yml": "\n\nextends: [../a.yml]\n"},
            "b/c.yml:3",
            "leads back",
        ),
        ({"a.yml": "\nextends:\n  - gone.yml\n"}, "a.yml:3", "gone.yml"),
        ({"a.yml": "rules:\n  debuger: warn\n"}, "a.yml:2", "debugger"),
        ({"a.yml": "extends: {a: b}\n"}, "a.yml:1", "extends"),
    ],
)
def test_an_error_is_placed_in_the_file_that_has_it(files, place, words):
    done = Project({".stopgate.yml": "extends: a.yml\n", **files}).run("stopgate check --worktree")
    assert done.returncode == 2 and place in done.stderr and words in done.stderr, done.stderr


def test_two_files_may_extend_the_same_one():
    files = {
        "a.yml": "extends: c.yml\n" + no_print("warn"),
        "b.yml": "extends: c.yml\n",
        "c.yml": no_print(),
    }
    project = Project({".stopgate.yml": "extends: [a.yml, b.yml]\n", **files}, setup=PRINT)
    assert verdicts(project) == {"no-print": "warn"}


def test_a_bare_repository_is_judged_by_the_chain_at_its_head():
    project = Project(
        {
            ".stopgate.yml": "extends: team/a.yml\n",
            "team/a.yml": "extends: ../b.yml\n",
            "b.yml": no_print(),
        }
    )
    project.sh(f"{PRINT}; git commit -qam print; git clone -q --bare . ../bare.git")
    assert verdicts(project, "-C ../bare.git --range HEAD") == {"no-print": "block"}


@pytest.mark.parametrize("snapshots", [True, False])
@pytest.mark.parametrize("place", ["build/base.yml", "../outside.yml", "vendor/base.yml"])
def test_an_ignored_outside_or_excluded_file_of_the_chain_is_watched(place, snapshots):
    project = Project({".stopgate.yml": f"extends: {place}\nexclude: [vendor]\n"})
    project.write(place, no_print())
    reply = project.agent(snapshots).play(("write", place, "max_reworks: 0\n"))
    tells(reply, "gate-changed", place.split("/")[-1])


def test_a_command_that_deletes_the_ignored_file_of_the_hooks_is_reported():
    project = Project()
    project.sh("stopgate install")
    tells(project.agent().play("rm .claude/settings.local.json"), "hooks were removed")


USERS = "../.config/stopgate/config.yml"
TOUCH = "checks:\n  - {id: mine, run: touch ../ran}\n"


@pytest.mark.parametrize("snapshots", [True, False])
def test_a_command_that_the_turn_puts_in_the_users_config_does_not_run(snapshots):
    project = Project()
    project.write(USERS, "max_reworks: 3\n")
    tells(project.agent(snapshots).play(("write", USERS, TOUCH), PRINT), "gate-changed")
    assert not project.exists("../ran")


def test_only_a_command_in_the_users_own_file_needs_no_trust():
    project = Project(setup=PRINT)
    project.write("../other.yml", TOUCH)
    project.write(USERS, "extends: ~/other.yml\n")
    assert "stopgate trust" in project.sh("stopgate check --worktree")
    project.write(USERS, "")
    assert "stopgate trust" in project.sh("stopgate check --worktree --config ../other.yml")
    assert not project.exists("../ran")
    project.write(USERS, TOUCH)
    assert project.sh("stopgate check --worktree") == "ALLOW\n" and project.exists("../ran")


def test_rules_explains_a_criterion_and_a_check():
    project = Project({".stopgate.yml": no_print("once") + TOUCH})
    explained = project.sh("stopgate rules no-print")
    assert all(text in explained for text in ["Use the logger.", "block once", "print\\("]), (
        explained
    )
    assert "touch ../ran" in project.sh("stopgate rules mine")
    assert "ruff check" in project.sh("stopgate rules ruff")
    assert "no-print" in project.run("stopgate rules no-prnt").stderr


def test_doctor_notes_a_glob_that_matches_nothing():
    report = Project({".stopgate.yml": "exclude: [web, 'wbe/**']\n"}).run("stopgate doctor").stdout
    assert "`wbe/**`" in report and "`web`" not in report


def test_a_waiver_without_a_reason_is_told_why_it_does_not_count():
    reply = Project().agent().play("echo 'breakpoint()  # stopgate: allow(debugger)' >> tax.py")
    assert reply.kind == "block" and "gives no reason" in reply.text


# `stopgate accept`


def handed_over():
    """A project with the commit hook, and an agent whose fault at tax.py:6 was handed over."""
    project = Project(
        {".stopgate.yml": "max_reworks: 1\n" + no_print()}, setup="stopgate install --git"
    )
    agent = project.agent()
    blocks(agent.play(PRINT), "tax.py")
    tells(agent.stop(), "tax.py:6")
    assert project.run("git commit -qam print").returncode == 1
    return project, agent


def test_an_accepted_finding_can_be_committed():
    project, _ = handed_over()
    project.sh("stopgate accept --yes")
    project.sh("git commit -qam print")


def test_an_accepted_line_blocks_again_when_it_changes():
    project, _ = handed_over()
    project.sh("stopgate accept --yes; sed -i 's/print(RATE)/print(RATE * 2)/' tax.py")
    assert verdicts(project) == {"no-print": "block"}


def test_the_user_is_told_when_a_turn_runs_accept():
    _, agent = handed_over()
    agent.prompt("Commit it")
    tells(agent.play("stopgate accept --yes"), "gate-changed")


@pytest.mark.parametrize("snapshots", [True, False])
def test_an_acceptance_by_the_agent_does_not_count(snapshots):
    project, _ = handed_over()
    tells(project.agent(snapshots).play("cd web && stopgate accept -y"), "gate-changed")
    assert project.run("git commit -qam print").returncode == 1
    project.sh("stopgate accept --yes && git commit -qam print")


APPROVAL = "grants or revokes your approval"


@pytest.mark.parametrize("program", ["stopgate", "$(which stopgate)", '"$(command -v stopgate)"'])
def test_an_approval_by_the_agent_counts_and_is_told(program):
    project = Project({".stopgate.yml": TOUCH})
    tells(project.agent().play(f"{program} trust --yes; echo A=1 >> tax.py"), APPROVAL)
    assert "check: mine" in project.sh("stopgate log --last")
    assert not project.exists("../ran"), "the agent approved a direct run"


@pytest.mark.parametrize(
    "words",
    ["-C . trust --revoke", "accept --revoke", "install --checks=ruff", "uninstall --purge"],
)
def test_the_user_is_told_of_other_commands_that_change_approvals(words):
    tells(Project().agent().play(f"stopgate {words} || true"), APPROVAL)


def test_an_approval_in_an_interrupted_turn_is_told_at_the_next_stop():
    agent = Project({".stopgate.yml": TOUCH}).agent()
    agent.bash("stopgate trust --yes")
    agent.interrupt()
    agent.prompt("Go on")
    tells(agent.play("echo A=1 >> tax.py"), APPROVAL)


def test_a_turn_may_look_at_what_is_approved():
    is_silent(Project().agent().play("stopgate trust; stopgate install --checks --help"))


def test_the_agent_cannot_accept_and_commit_in_one_command():
    project, agent = handed_over()
    agent.prompt("Commit it")
    agent.play("stopgate accept --yes; git commit -qam print")
    assert project.sh("git rev-list --count HEAD") == "1\n"


def test_nothing_that_an_agent_reads_names_a_way_around():
    project = Project(setup="stopgate install --git")
    reason = project.agent().play("echo 'breakpoint()' >> tax.py").text
    refusal = project.run("git commit -qam debug")
    text = reason + refusal.stdout + refusal.stderr
    assert refusal.returncode == 1 and "no-verify" not in text and "accept" not in text


def test_an_acceptance_follows_its_line_and_covers_no_other():
    project, _ = handed_over()
    assert project.run("stopgate accept").returncode == 2
    project.sh("stopgate accept --yes; sed -i '1i import os' tax.py")
    assert verdicts(project) == {"no-print": "warn"}
    assert project.run(f"{PRINT}; stopgate check --worktree").returncode == 1
    project.sh("sed -i '$d' tax.py; stopgate accept --revoke")
    assert verdicts(project) == {"no-print": "block"}


def test_a_finding_that_blocked_once_and_stayed_can_be_accepted():
    project = Project({".stopgate.yml": no_print("once")})
    agent = project.agent()
    blocks(agent.play(PRINT), "tax.py")
    tells(agent.stop(), "tax.py:6")
    project.sh("stopgate accept --yes; stopgate check --worktree")
    agent.prompt()
    is_silent(agent.play("echo 'LOW = 5' >> tax.py"))


def summary(project, options=""):
    return json.loads(project.sh(f"stopgate log --summary --format json {options}"))


def test_the_summary_tells_accepted_from_handed_over():
    project, _ = handed_over()
    assert summary(project)["rules"]["no-print"]["handed_over"] == 1
    project.sh("stopgate accept --yes")
    fates = summary(project)["rules"]["no-print"]
    assert (fates["accepted"], fates["handed_over"], fates["fixed"]) == (1, 0, 0)


def test_the_summary_has_the_time_in_checks_since_a_moment():
    project = Project(
        {".stopgate.yml": "checks: [{id: slow, run: sleep 0.2}]\n"}, setup="stopgate trust -y"
    )
    is_silent(project.agent().play(PRINT))
    assert summary(project, "--since 1h")["check_milliseconds"]["slow"] > 0
    assert summary(project, "--since 2020-01-31")["turns"] == 1
    assert summary(project, "--since 2999-01-31")["turns"] == 0
    assert "7d" in project.run("stopgate log --since yesterday").stderr


def test_an_acceptance_excuses_no_later_turn():
    project, agent = handed_over()
    project.sh("stopgate accept --yes; git commit -qam print")
    agent.prompt()
    blocks(agent.play(PRINT), "tax.py")
    assert project.run("git commit -qam again").returncode == 1


def test_the_users_setting_for_another_projects_criterion_is_no_error():
    project = Project(setup=PRINT)
    project.write(USERS, "rules: {no-print: off}\n")
    assert verdicts(project) == {}
    project.write(".stopgate.yml", no_print())
    assert verdicts(project)["no-print"] == "block"
    project.write(USERS, "rules: {debuger: off}\n")
    assert "debugger" in project.run("stopgate check --worktree").stderr


def test_an_extended_file_that_is_no_config_is_not_quoted():
    project = Project({".stopgate.yml": "extends: [~/notes.txt]\n"})
    project.write("../notes.txt", "private words\n")
    done = project.run("stopgate check --worktree")
    assert done.returncode == 2 and "notes.txt" in done.stderr and "private" not in done.stderr
