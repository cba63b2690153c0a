"""Turns that are read from what the hooks heard, played as Gemini CLI's."""

import itertools

from driver import Project, Reply, blocks, does_not_block, tells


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


def test_a_denied_command_is_not_blamed_for_what_the_user_then_does():
    agent = Gemini({"main.py": "import tax\n"})
    agent.fire("BeforeAgent", prompt="Tidy up")
    agent.bash("rm tax.py; echo '{' > a.json", is_denied=True)
    agent.project.sh("rm tax.py; echo '{' > a.json")
    does_not_block(agent.stop("Tidy up"))


def test_another_hooks_block_does_not_start_a_turn():
    agent = Gemini({".stopgate.yml": "max_reworks: 1\n"})
    agent.fire("BeforeAgent", prompt="Write it")
    agent.bash("echo '{' > a.json")
    reply = agent.stop("Write it")
    blocks(reply, "a.json")
    for reason in [reply.text, "Please run the tests."]:
        agent.fire("BeforeAgent", prompt=reason)
        agent.bash("echo >> tax.py")
        tells(agent.stop("Write it"), "after 1 rework", "a.json")
    assert agent.project.run("stopgate check").returncode == 1
