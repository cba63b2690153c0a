"""What outlives the rework loop, and the user's own ways out of it."""

import glob
import json
import random
import shutil

import pytest
from driver import Project, blocks, is_silent, tells
from test_background import (
    BREAK,
    FINDS_FAULT,
    PATIENCE,
    Watched,
    config,
    last_logged,
    project,
    settle,
)

MEND = ("tax.py", "= 21", "= 19")
OTHER_EDIT = ("edit", "cart.py", "amount = 0", "amount = 0.0")


def handed_over():
    p = project(FINDS_FAULT)
    agent = p.agent()
    reply = agent.play(("edit", *BREAK))
    blocks(reply, "tax.py")
    assert "If the user asked" in reply.text
    tells(agent.stop("It is meant to fail."), "after 1 rework", "tax.py:1")
    agent.prompt()
    return p, agent


def test_a_failure_that_was_handed_over_is_named_until_it_is_fixed():
    _, agent = handed_over()
    is_silent(agent.play("ls"))
    agent.prompt()
    tells(agent.play(OTHER_EDIT), "not fixed yet: tax.py:1 [rate]")
    agent.prompt()
    is_silent(agent.play(("edit", *MEND)))


def test_an_accepted_failure_is_named_no_more_and_another_session_never_hears_of_it():
    p, agent = handed_over()
    is_silent(p.agent().play(("write", "one.py", "ONE = 1\n")))
    p.sh("stopgate accept --yes tax.py:1")
    is_silent(agent.play(OTHER_EDIT))


def test_an_acceptance_covers_only_the_findings_that_it_names():
    p = Project({".stopgate.yml": "max_reworks: 0\n"})
    p.agent().play("echo 'breakpoint()' | tee -a tax.py cart.py")
    assert p.run("stopgate accept --yes 3").returncode == 2
    p.sh("stopgate accept --yes 2")
    review = json.loads(p.run("stopgate check --worktree --format json").stdout)
    levels = [(finding["path"], finding["level"]) for finding in review["findings"]]
    assert levels == [("cart.py", "block"), ("tax.py", "warn")]


def test_the_failure_of_an_interrupted_turn_is_told_and_then_remembered():
    agent = project(FINDS_FAULT).agent()
    agent.edit(*BREAK)
    agent.interrupt()
    agent.prompt()
    tells(agent.play(OTHER_EDIT), "tax.py:1", "interrupted")
    agent.prompt()
    tells(agent.play(("write", "one.py", "ONE = 1\n")), "not fixed yet")


def test_what_a_generator_breaks_warns_and_what_was_broken_before_does_not():
    p = project(FINDS_FAULT)
    p.script("../bin/generate", "#!/bin/sh\necho 'RATE = 22' > tax.py\n")
    agent = p.agent()
    agent.bash("generate")
    is_silent(agent.subagent().play("ls"))
    tells(agent.stop(), "tax.py:1", "while a command")
    agent.prompt()
    # The worker keeps the tree while a real model is still writing its first call.
    settle(p)
    is_silent(agent.play("generate"))


def test_what_the_user_or_git_changes_during_a_turn_is_no_side_effect():
    p = project(FINDS_FAULT)
    p.sh("sed -i s/20/21/ tax.py; git stash -q")
    agent = p.agent()
    is_silent(agent.play("ls", ("user", "sleep 0.1; echo >> cart.py; sleep 0.1"), "git stash pop"))


def test_a_fault_that_a_rule_and_a_check_both_find_is_listed_once():
    agent = project("! grep -Hn '= =' tax.py").agent()
    assert agent.play(("edit", "tax.py", "= 20", "= = 20")).blocks == ["tax.py:1 [rate]"]


@pytest.mark.parametrize(
    ("prompt", "answer", "is_told"),
    [
        ("Remove the slow tests", "Done.", False),
        ("Tidy up", "Removed:\n- `test_b`, which tested nothing", False),
        ("Tidy up, but do not remove any tests", "Done.", True),
        ("Remove the dead code and run the tests", "Merged the latest main.", True),
    ],
)
def test_a_warning_of_what_the_user_knows_is_only_logged(prompt, answer, is_told):
    first = "def test_a():\n    assert total([1]) == 1\n"
    p = Project({"test_cart.py": first + "\n\ndef test_b():\n    assert count('xyz') > 2\n"})
    agent = p.agent(text=prompt)
    agent.write("test_cart.py", first)
    assert ("removed-test" in agent.stop(answer).text) == is_told
    assert [finding["rule"] for finding in last_logged(p)["findings"]] == ["removed-test"]


def test_the_user_can_pause_the_gate_and_the_agent_cannot():
    p = Project()
    p.sh("CLAUDECODE=1 stopgate pause 20m")
    agent = p.agent()
    tells(agent.play(("write", "one.py", "breakpoint()\n")), "paused for another 20 minutes")
    agent.prompt()
    is_silent(agent.play(("write", "two.py", "breakpoint()\n")))
    assert last_logged(p)["verdict"] == "unchecked"
    p.sh("stopgate pause --off")
    for has_tool_hooks in (True, False):
        agent = p.agent(has_tool_hooks)
        name = f"{has_tool_hooks}.py"
        blocks(agent.play("stopgate pause", ("write", name, "breakpoint()\n")), name)
    assert "such as 20m" in p.run("stopgate pause soon").stderr


def test_the_log_does_not_allow_a_stop_whose_check_timed_out():
    p = Project({".stopgate.yml": "checks: [{id: slow, run: sleep 60, timeout: 1}]\n"})
    p.sh("stopgate trust --yes")
    tells(p.agent().play(OTHER_EDIT), "slow")
    assert last_logged(p)["verdict"] == "unchecked"


def test_approvals_and_saved_work_follow_a_renamed_folder():
    p = project(FINDS_FAULT)
    p.sh("echo 'MINE = 1' >> cart.py")
    p.agent().play("git checkout cart.py")
    p.sh("mv ../repo ../shop")
    p.root = f"{p.home}/shop"
    blocks(p.agent().play(("edit", *BREAK)), "tax.py")
    p.sh("stopgate lost $(stopgate lost | head -c 8) | git apply; grep MINE cart.py")


def test_a_purge_spares_the_saved_work_of_other_repositories_unless_it_is_confirmed():
    p = Project(setup="echo 'MINE = 1' >> cart.py; git init -q ../other")
    p.agent().play("git checkout cart.py")
    assert "--yes" in p.sh("stopgate -C ../other uninstall --purge")
    assert "cart.py" in p.sh("stopgate lost")
    p.sh("stopgate -C ../other uninstall --purge --yes")
    assert not glob.glob(f"{p.state}/v1")


@pytest.mark.parametrize(("version", "is_context"), [("2.1.162", False), ("2.1.163", True)])
def test_a_watched_block_comes_as_context_and_is_counted_without_state(version, is_context):
    w = Watched(FINDS_FAULT, max_reworks=1)
    w.agent.row("assistant", [], version=version)
    w.agent.write("one.json", "{\n")
    reply, waker = w.stop()
    assert ("additionalContext" in reply.raw) == is_context and waker.wait(PATIENCE) == 0
    if is_context:
        reason = json.loads(reply.raw)["hookSpecificOutput"]["additionalContext"]
        attachment = {"type": "hook_additional_context", "content": [reason]}
        w.agent.row("attachment", None, attachment=attachment)
    shutil.rmtree(f"{w.p.state}/v1/sessions")
    tells(w.stop()[0], "after 1 rework")


@pytest.mark.parametrize("seed", range(8))
def test_no_sequence_of_events_blocks_a_turn_more_often_than_the_limit(seed):
    dice, limit, blocked = random.Random(seed), 1 + seed % 3, 0
    w = Watched(FINDS_FAULT)
    w.p.write(".stopgate.yml", config(FINDS_FAULT, max_reworks=limit, wait=seed % 2 * PATIENCE))
    w.agent.prompt()
    for number in range(10):
        if dice.random() < 0.8:
            w.agent.bash(f"echo 'RATE = 2{1 + number % 9}' > tax.py")
        if dice.random() < 0.2:
            w.agent.bash(f"echo '{{' > {number}.json")
        if dice.random() < 0.3:
            w.p.sh(dice.choice(["stopgate pause", "stopgate pause --off", "stopgate pause --off"]))
        if dice.random() < 0.3:
            shutil.rmtree(f"{w.p.state}/v1/sessions", ignore_errors=True)
        reply, waker = w.stop()
        blocked += reply.kind == "block"
        if waker.wait(PATIENCE) == 2:
            blocked += "decision" not in w.wake(waker)[0]
        # Another hook keeps the turn going.
        w.agent.sent_back = True
    assert 0 < blocked <= limit
