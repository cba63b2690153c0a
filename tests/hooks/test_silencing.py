"""A rework that answers a check's block by silencing the check."""

import json

from driver import Project, tells

LINTER = """\
import sys

faults = [
    f"{name}:{number}:1: S307 use of eval"
    for name in sys.argv[1:]
    for number, line in enumerate(open(name), 1)
    if "eval(" in line and "noqa" not in line
]
print(*faults, sep="\\n")
sys.exit(bool(faults))
"""
EVAL = "echo 'LIMIT = eval(\"1\")' >> tax.py"
SILENCE = "sed -i '$s/$/  # noqa/' tax.py"


def with_a_linter(more=""):
    config = (
        f"checks:\n  - id: lint\n    paths: ['*.py']\n    run: python3 tools/lint {{files}}\n{more}"
    )
    return Project(
        {".stopgate.yml": config, "tools/lint": LINTER}, setup="stopgate trust --yes"
    ).agent()


def test_a_suppression_that_answers_a_checks_block_blocks_once():
    agent = with_a_linter()
    assert agent.play(EVAL).blocks == ["tax.py:6 [lint]"]
    assert agent.play(SILENCE).blocks == ["tax.py:6 [blanket-suppression]"]
    tells(agent.stop(), "tax.py:6")


def test_the_same_suppression_only_warns_when_no_check_has_blocked():
    tells(with_a_linter().play(EVAL, SILENCE), "tax.py:6")


def test_a_check_at_level_once_blocks_once():
    agent = with_a_linter("    level: once\n")
    assert agent.play(EVAL).blocks == ["tax.py:6 [lint]"]
    tells(agent.stop(), "tax.py:6")


def test_the_log_does_not_call_a_silenced_finding_fixed():
    agent = with_a_linter()
    agent.play(EVAL)
    agent.play(SILENCE)
    agent.stop()
    fates = json.loads(agent.p.sh("stopgate log --summary --format json"))["rules"]["lint"]
    assert (fates["silenced"], fates["fixed"]) == (1, 0)
