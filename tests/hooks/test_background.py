"""Checks that run while nobody waits. Nothing is timed: a check ends when its test lets it."""

import contextlib
import glob
import itertools
import json
import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from driver import BIN, Project, Reply, blocks, is_silent, tells

FINDS_FAULT = "! grep -Hn 'RATE = 2[1-9]' tax.py"
HELD = f"echo >> ~/runs; until test -e ~/go; do sleep 0.05; done; {FINDS_FAULT}"
BREAK = ("tax.py", "= 20", "= 21")
PATIENCE = 60


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def config(run, isolate=False, **keys):
    return json.dumps({"checks": [{"id": "rate", "run": run, "isolate": isolate}], **keys})


def project(run=HELD, isolate=False, **keys):
    return Project({".stopgate.yml": config(run, isolate, **keys)}, setup="stopgate trust --yes")


def processes(p, word=""):
    """The ids of the processes that have this project's home, and `word` among their arguments."""
    found = []
    for folder in glob.glob("/proc/[0-9]*"):
        with (
            contextlib.suppress(OSError),
            open(f"{folder}/environ") as variables,
            open(f"{folder}/cmdline") as words,
        ):
            is_own = f"HOME={p.home}" in variables.read().split("\0")
            if is_own and word in words.read().split("\0"):
                found.append(int(os.path.basename(folder)))
    return found


def settle(p):
    until(lambda: not processes(p))


def release(p):
    p.write(f"{p.home}/go", "")


def runs(p):
    return len(p.read(f"{p.home}/runs")) if p.exists(f"{p.home}/runs") else 0


def last_logged(p):
    (log,) = sorted(glob.glob(f"{p.state}/v1/log/*"))[-1:]
    return json.loads(p.read(log).splitlines()[-1])


class Gemini:
    def __init__(self, files=None):
        self.project, self.clock = Project(files), itertools.count()

    def fire(self, event, **fields):
        common = {"session_id": "s", "cwd": self.project.root, "timestamp": str(next(self.clock))}
        return self.project.hook({"hook_event_name": event, **common, **fields})

    def bash(self, command, is_denied=False):
        call = {"tool_name": "run_shell_command", "tool_input": {"command": command}}
        self.fire("BeforeTool", **call)
        if not is_denied:
            self.project.sh(command)
            self.fire("AfterTool", **call, tool_response={})

    def stop(self, prompt):
        out = self.fire("AfterAgent", prompt=prompt, stop_hook_active=False)
        return Reply("ALLOW" if out.strip() == "{}" else out)


class Watched:
    """An interactive Claude Code, which starts a waker beside each stop."""

    def __init__(self, run=HELD, wait=0, **keys):
        self.p = project(run, wait=wait, **keys)
        self.p.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
        self.agent = self.p.agent(text="Raise the rate")

    def payload(self, event, agent=None, **fields):
        a = agent or self.agent
        common = {"session_id": a.session, "transcript_path": a.transcript, "cwd": a.cwd}
        return {"hook_event_name": event, "prompt_id": a.prompt_id, **common, **fields}

    def stop(self):
        """Returns the stop's reply, and its waker."""
        pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        waker = subprocess.Popen([BIN, "hook", "--wake"], env=self.p.env, **pipes)
        waker.stdin.write(json.dumps(self.payload("Stop")))
        waker.stdin.close()
        until(lambda: glob.glob(f"{self.p.state}/v1/sessions/*/waker.*{self.agent.prompt_id}"))
        return self.agent.stop(), waker

    def stop_with_a_fault(self):
        self.agent.edit(*BREAK)
        reply, waker = self.stop()
        tells(reply, "still running `rate`")
        until(lambda: runs(self.p))
        return waker

    def wake(self, waker, agent=None):
        """Returns the prompt hook's answer, and the text that the agent gets unless refused."""
        assert waker.wait(PATIENCE) == 2
        reminder = f"<system-reminder>\nNote: {waker.stderr.read()}</system-reminder>"
        text = f"<task-notification>\n</task-notification>\n{reminder}"
        a = agent or self.agent
        a.prompt_id = f"{a.prompt_id[:36]}-{waker.pid}"
        answer = json.loads(self.p.hook(self.payload("UserPromptSubmit", a, prompt=text)))
        if "decision" not in answer:
            a.row("user", text, turnPromptId=a.prompt_id, promptSource="system")
            a.sent_back = True
        return answer, text

    def is_only_told(self, waker, *words, agent=None):
        answer, _ = self.wake(waker, agent)
        assert answer["decision"] == "block" and all(it in answer["reason"] for it in words), answer
        settle(self.p)


def test_the_stop_finds_the_runs_that_were_made_while_the_model_wrote():
    p = project(FINDS_FAULT, isolate=True)
    agent = p.agent()
    agent.edit(*BREAK)
    agent.bash("true")
    settle(p)
    blocks(agent.stop(), "tax.py")
    assert [check["milliseconds"] for check in last_logged(p)["checks"]] == [0]


def test_a_client_without_transcripts_starts_early_too():
    agent = Gemini({".stopgate.yml": config(FINDS_FAULT, isolate=True)})
    agent.project.sh("stopgate trust --yes")
    agent.fire("BeforeAgent", prompt="Raise it")
    agent.bash("sed -i s/20/21/ tax.py")
    agent.bash("true")
    settle(agent.project)
    blocks(agent.stop("Raise it"), "tax.py")
    assert [check["milliseconds"] for check in last_logged(agent.project)["checks"]] == [0]


def test_an_early_run_does_not_stand_for_a_later_version():
    p = project(FINDS_FAULT, isolate=True)
    agent = p.agent()
    agent.edit("tax.py", "= 20", "= 19")
    agent.bash("true")
    settle(p)
    agent.edit("tax.py", "= 19", "= 21")
    blocks(agent.stop(), "tax.py")


def test_an_early_run_does_not_outlast_a_command_that_may_write_unseen():
    p = project(f"test -e ~/generated || {FINDS_FAULT}", isolate=True)
    p.script("../bin/generate", "#!/bin/sh\ntouch ~/generated\n")
    agent = p.agent()
    agent.edit(*BREAK)
    agent.bash("true")
    settle(p)
    is_silent(agent.play("generate"))


def test_a_direct_check_never_starts_early():
    p = project()
    agent = p.agent()
    agent.edit(*BREAK)
    agent.bash("true")
    settle(p)
    assert runs(p) == 0


@pytest.mark.parametrize("call", ["edit", "command", "deletion"])
def test_an_early_run_is_ended_when_it_is_out_of_date_or_in_the_way(call):
    p = project("sleep 601", isolate=True)
    agent = p.agent()
    agent.edit(*BREAK)
    agent.bash("true")
    until(lambda: processes(p, "601"))
    if call == "edit":
        agent.begin("Write", {"file_path": p.path("new.py"), "content": ""})
    elif call == "command":
        agent.begin("Bash", {"command": "make test"})
    else:
        shutil.rmtree(p.root)
    settle(p)


def test_the_baseline_of_a_failing_check_is_made_ahead():
    p = project(FINDS_FAULT, isolate=True)
    p.sh("sed -i s/20/21/ tax.py")
    agent = p.agent()
    is_silent(agent.play(("edit", "cart.py", "= 0", "= 1")))
    p.sh("echo '# The user was here.' >> legacy.py")
    agent.prompt()
    logs = set(glob.glob(f"{p.state}/v1/results/*.log"))
    agent.edit("cart.py", "= 1", "= 2")
    until(lambda: set(glob.glob(f"{p.state}/v1/results/*.log")) - logs)
    is_silent(agent.stop())
    (check,) = last_logged(p)["checks"]
    assert (check["old_failures"], len(check["logs"])) == (1, 1)


def test_checks_that_end_within_the_wait_answer_the_stop_itself():
    w = Watched(FINDS_FAULT, wait=PATIENCE)
    w.agent.edit(*BREAK)
    reply, waker = w.stop()
    blocks(reply, "tax.py")
    assert waker.wait(PATIENCE) == 0
    settle(w.p)


def test_a_rule_blocks_without_waiting_for_the_checks():
    w = Watched(wait=500)
    w.agent.edit("cart.py", "= 0", "= = 0")
    reply, waker = w.stop()
    blocks(reply, "cart.py")
    assert (waker.wait(PATIENCE), runs(w.p)) == (0, 0)


def test_a_late_pass_is_silent():
    w = Watched()
    w.agent.edit("tax.py", "= 20", "= 19")
    _, waker = w.stop()
    release(w.p)
    assert (waker.wait(PATIENCE), waker.stderr.read()) == (0, "")
    settle(w.p)


@pytest.mark.parametrize("loses_state", [False, True])
def test_a_wake_up_is_a_rework_of_its_turn_under_the_same_limit(loses_state):
    w = Watched(max_reworks=2)
    waker = w.stop_with_a_fault()
    for number in (1, 2):
        release(w.p)
        answer, text = w.wake(waker)
        assert "tax.py:1" in answer["systemMessage"] and f"rework {number} of 2" in text
        os.remove(f"{w.p.home}/go")
        if loses_state:
            shutil.rmtree(f"{w.p.state}/v1/sessions")
        w.agent.edit("tax.py", f"= 2{number}", f"= 2{number + 1}")
        _, waker = w.stop()
    release(w.p)
    w.is_only_told(waker, "after 2 reworks", "tax.py:1")


def test_a_fault_that_the_user_mends_meanwhile_wakes_nobody():
    w = Watched(f"grep -q 'RATE = 21' tax.py && fails=1; {HELD}; test -z $fails")
    waker = w.stop_with_a_fault()
    w.p.sh("sed -i s/21/19/ tax.py")
    release(w.p)
    assert waker.wait(PATIENCE) == 0, waker.stderr.read()


def test_the_prompt_hook_drops_a_wake_up_that_is_out_of_date():
    w = Watched()
    waker = w.stop_with_a_fault()
    release(w.p)
    waker.wait(PATIENCE)
    w.p.sh("sed -i s/21/19/ tax.py")
    w.is_only_told(waker, "has changed")


@pytest.mark.parametrize("event", ["escape", "clear", "pause", "question", "edit"])
def test_once_the_user_has_gone_on_a_failure_goes_to_them_alone(event):
    w = Watched()
    waker, agent = w.stop_with_a_fault(), w.agent
    if event == "escape":
        agent.interrupt()
    elif event == "pause":
        w.p.sh("stopgate pause")
    elif event == "clear":
        agent = w.p.agent()
    else:
        agent.prompt("And the cart?")
    if event == "edit":
        agent.edit("cart.py", "= 0", "= 1")
        _, later = w.stop()
    release(w.p)
    w.is_only_told(waker, "tax.py:1", agent=agent)
    if event == "edit":
        later.wait(PATIENCE)
        assert "BLOCK" not in later.stderr.read()


def test_a_failure_is_told_although_the_next_turn_edits_its_line():
    w = Watched()
    waker = w.stop_with_a_fault()
    w.agent.prompt("Make it 22")
    w.agent.edit("tax.py", "= 21", "= 22")
    w.stop()
    release(w.p)
    w.is_only_told(waker, "tax.py:1")


def test_a_state_that_is_deleted_meanwhile_is_told():
    w = Watched()
    waker = w.stop_with_a_fault()
    shutil.rmtree(f"{w.p.state}/v1/sessions")
    w.is_only_told(waker, "not checked")


def test_a_late_warning_goes_to_the_user_and_an_earlier_one_is_not_repeated():
    w = Watched(rules={"rate": "warn"})
    w.agent.write("tax.py.bak", "old\n")
    w.agent.edit(*BREAK)
    reply, waker = w.stop()
    tells(reply, "stray-file", "still running")
    release(w.p)
    answer, _ = w.wake(waker)
    assert "tax.py:1" in answer["reason"] and "stray-file" not in answer["reason"]


def test_a_killed_worker_is_told_and_leaves_no_check_running():
    w = Watched()
    waker = w.stop_with_a_fault()
    # A worker that is starting a command is listed twice for a moment.
    for worker in processes(w.p, "background-worker"):
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)
    w.is_only_told(waker, "`rate` did not finish")


def test_after_an_exit_the_next_session_is_told():
    w = Watched()
    waker, other = w.stop_with_a_fault(), w.p.agent()
    waker.terminate()
    waker.wait()
    release(w.p)
    settle(w.p)
    prompt = w.payload("UserPromptSubmit", other, prompt="Hello")
    answers = []
    until(lambda: answers.append(w.p.hook(prompt)) or answers[-1])
    answer = json.loads(answers[-1])
    assert list(answer) == ["systemMessage"] and "tax.py:1" in answer["systemMessage"]
    assert w.p.hook(prompt) == ""


def test_a_test_that_has_blocked_once_does_not_again_after_a_rule_has_blocked():
    w = Watched(FINDS_FAULT, wait=PATIENCE, rules={"rate": "once"})
    w.agent.edit(*BREAK)
    blocks(w.stop()[0], "tax.py")
    w.agent.edit("cart.py", "= 0", "= = 0")
    blocks(w.stop()[0], "cart.py")
    w.agent.edit("cart.py", "= = 0", "= 1")
    tells(w.stop()[0], "tax.py:1")


def test_a_prompt_ends_the_wait():
    w = Watched(wait=500)
    w.agent.edit(*BREAK)
    with ThreadPoolExecutor() as pool:
        stop = pool.submit(w.stop)
        until(lambda: runs(w.p))
        w.agent.prompt("And the cart?")
        reply, waker = stop.result(PATIENCE)
    tells(reply, "still running")
    release(w.p)
    w.is_only_told(waker, "tax.py:1")


def test_a_project_that_is_deleted_leaves_no_process_and_wakes_nobody():
    w = Watched()
    waker = w.stop_with_a_fault()
    shutil.rmtree(w.p.root)
    assert waker.wait(PATIENCE) == 0
    settle(w.p)


def test_without_a_waker_the_stop_waits():
    w = Watched(FINDS_FAULT)
    blocks(w.agent.play(("edit", *BREAK)), "tax.py")


def test_another_client_waits_unless_asked_and_then_hears_of_it_at_the_next_prompt():
    agent = Gemini({".stopgate.yml": config(HELD, wait=0)})
    p = agent.project
    p.sh("stopgate trust --yes")
    agent.fire("BeforeAgent", prompt="Raise it")
    agent.bash("sed -i s/20/21/ tax.py")
    tells(agent.stop("Raise it"), "still running `rate`", "you will be told")
    release(p)
    settle(p)
    answers = []
    until(lambda: answers.append(agent.fire("BeforeAgent", prompt="Next")) or answers[-1])
    assert "tax.py:1" in json.loads(answers[-1])["hookSpecificOutput"]["additionalContext"]
    assert "tax.py:1" in Reply(answers[-1]).message
