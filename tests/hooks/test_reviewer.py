"""The ready-made reviewer, with a stand-in for its model."""

import json

import pytest
from driver import Project, blocks, does_not_block, is_silent, rand, tells

STAND_IN = """\
#!/usr/bin/env python3
# Stands in for `claude -p`: keeps what it is asked, and gives the prepared answer.
import json, pathlib, sys

home, arguments = pathlib.Path(__file__).parent.parent, " ".join(sys.argv[1:])
if "--version" in arguments:
    print("2.1.358 (Claude Code)")
    sys.exit()
with open(home / "asked", "a") as asked:
    asked.write(arguments + "\\n" + sys.stdin.read())
answer = (home / "answer").read_text()
if "json" in arguments.partition("--output-format")[2][:13]:
    result = {"type": "result", "subtype": "success", "is_error": False, "result": answer}
    answer = json.dumps({**result, "structured_output": json.loads(answer)})
print(answer)
"""
SENTENCE = "Money is counted in whole cents, never in floats."
FLOAT = ("edit", "cart.py", "amount = 0", "amount = 0.0")


def with_a_reviewer(*findings, trust=True, files=None):
    """A project with `reviewer: claude`, where that program reports these findings."""
    usual = {".stopgate.yml": "reviewer: claude\n", "CLAUDE.md": f"# Shop\n\n{SENTENCE}\n"}
    project = Project(usual | (files or {}))
    project.script("../bin/claude", STAND_IN)
    project.write("../answer", json.dumps({"findings": findings}))
    if trust:
        project.sh("stopgate trust --yes")
    return project


def finding(line=2, evidence="amount = 0.0", criterion=SENTENCE):
    return {
        "path": "cart.py",
        "line": line,
        "evidence": evidence,
        "criterion": criterion,
        "message": "A float.",
    }


def test_the_reviewer_sees_the_instructions_the_prompt_the_change_and_the_last_message():
    project = with_a_reviewer()
    agent = project.agent(text="Let the total hold fractions")
    agent.edit(*FLOAT[1:])
    is_silent(agent.stop("The total now starts as a float."))
    asked = project.read("../asked")
    wanted = [
        SENTENCE,
        "Let the total hold fractions",
        "amount = 0.0",
        "The total now starts as a float.",
    ]
    assert [text for text in wanted if text not in asked] == []


def test_a_finding_that_quotes_the_change_and_the_instructions_blocks_once():
    agent = with_a_reviewer(finding()).agent()
    reply = agent.play(FLOAT)
    blocks(reply, "cart.py")
    assert "amount = 0.0" in reply.text and SENTENCE in reply.text
    tells(agent.stop(), "cart.py:2")


def test_the_instructions_count_as_they_stood_before_the_turn():
    """What the turn removed is still a criterion; what it added is none, and so only warns."""
    added = "A count is never taken from a list."
    project = with_a_reviewer(finding(), finding(9, "return len(list(prices))", added))
    reply = project.agent().play(
        ("write", "CLAUDE.md", f"# Shop\n\n{added}\n"),
        FLOAT,
        ("edit", "cart.py", "(prices)\n", "(list(prices))\n"),
    )
    assert [place.split()[0] for place in reply.blocks] == ["cart.py:2"], reply


def test_a_finding_with_an_invented_criterion_only_warns():
    project = with_a_reviewer(finding(criterion="Totals start from an integer."))
    tells(project.agent().play(FLOAT), "cart.py:2")


def test_a_finding_on_a_line_that_the_turn_did_not_write_does_not_block():
    project = with_a_reviewer(finding(4, "amount += price"))
    does_not_block(project.agent().play(FLOAT))
    assert project.exists("../asked")


def test_the_reviewer_waits_for_trust():
    project = with_a_reviewer(finding(), trust=False)
    tells(project.agent().play(FLOAT), "stopgate trust")
    assert not project.exists("../asked")


def asked_about(project, *steps):
    project.agent().play(*steps)
    return project.read("../asked")


def test_imports_and_links_are_followed_only_to_files_of_the_repository():
    imports = "See @docs/style.md, @build/notes.md, @../private.md @out.md @.git/config `@code.md`"
    files = {
        "CLAUDE.md": imports,
        "docs/style.md": "Style. @more.md\n",
        "docs/more.md": "MORE @style.md\n",
    }
    project = with_a_reviewer(files=files | {"code.md": "HIDDEN", "web/AGENTS.md": "HIDDEN"})
    project.write("build/notes.md", "HIDDEN")
    project.write("../private.md", "HIDDEN")
    project.sh("ln -s ../private.md out.md; ln -s docs/more.md AGENTS.md")
    asked = asked_about(project, FLOAT)
    assert asked.count("MORE") == 1 and "HIDDEN" not in asked and "[core]" not in asked


def test_the_rule_of_one_folder_blocks_nothing_in_another():
    project = with_a_reviewer(finding(), files={"CLAUDE.md": None, "web/AGENTS.md": SENTENCE})
    tells(project.agent().play(FLOAT, "echo 'let rows;' >> web/view.js"), "cart.py:2")
    assert SENTENCE in project.read("../asked")


def test_named_instructions_replace_the_usual_ones_and_criteria_add_to_them():
    config = "reviewer: {use: claude, instructions: [style.md, gone.md], criteria: [Use integers.]}"
    files = {".stopgate.yml": config, "style.md": "STYLE"}
    project = with_a_reviewer(finding(criterion="Use integers."), files=files)
    agent = project.agent()
    blocks(agent.play(FLOAT), "cart.py")
    tells(agent.stop(), "gone.md")
    assert "STYLE" in project.read("../asked") and SENTENCE not in project.read("../asked")


def test_a_removed_line_is_evidence_too():
    project = with_a_reviewer(finding(4, "-        amount += price"))
    reply = project.agent().play(("edit", "cart.py", "        amount += price\n", "        pass\n"))
    blocks(reply, "cart.py")
    assert "amount += price" in reply.text


def test_the_reviewer_sees_the_whole_function_and_no_secret():
    token = "ghp_" + rand(36)
    body = "".join(f"    step_{number}()\n" for number in range(20))
    project = with_a_reviewer(files={"job.py": f"def run():\n    login('{token}')\n{body}"})
    project.agent(text=f"Use {token}").play(("edit", "job.py", "step_19()", "finish()"))
    asked = project.read("../asked")
    assert "step_3()" in asked and token not in asked


def test_input_past_the_limit_is_cut_by_whole_files():
    project = with_a_reviewer(finding(criterion=""))
    rows = "".join(f"row {number}\n" for number in range(60_000))
    tells(
        project.agent().play(("write", "big.txt", rows), FLOAT), "big.txt", "no room", "cart.py:2"
    )
    assert "row 1" not in project.read("../asked")


def test_a_login_failure_is_not_checked_and_is_tried_again():
    project = with_a_reviewer(finding())
    project.script("../bin/claude", "#!/bin/sh\necho 'Not logged in. Please run /login'; exit 1\n")
    agent = project.agent()
    tells(agent.play(FLOAT), "not checked", "Not logged in")
    project.script("../bin/claude", STAND_IN)
    blocks(agent.stop(), "cart.py")


@pytest.mark.parametrize(
    "evidence", ["`amount = 0.0`", "2: amount = 0.0", "-    amount = 0\n+    amount = 0.0"]
)
def test_evidence_may_be_dressed_as_code_a_listing_or_a_diff(evidence):
    blocks(with_a_reviewer(finding(evidence=evidence)).agent().play(FLOAT), "cart.py")


def test_code_that_the_line_had_before_only_warns():
    project = with_a_reviewer(finding(evidence="amount = 0.0  # the sum"))
    project.sh("sed -i 's/amount = 0/&.0/' cart.py; git commit -qam float")
    tells(project.agent().play(("edit", "cart.py", "0.0", "0.0  # the sum")), "cart.py:2")


def test_files_of_settings_and_the_passwords_of_addresses_are_not_sent():
    project = with_a_reviewer(files={".env": "PASSWORD=plain\nDEBUG=0\n"})
    address = "echo 'URL = \"postgres://bob:' 'plain@db/x\"' | tr -d ' ' >> tax.py"
    asked = asked_about(project, ("edit", ".env", "=0", "=1"), address)
    assert "postgres" in asked and "plain" not in asked


def test_a_commit_of_the_same_diff_is_not_asked_about_again():
    project = with_a_reviewer()
    asked = asked_about(project, FLOAT)
    project.sh("git add -A; stopgate check --staged")
    assert project.read("../asked") == asked


def test_the_user_is_told_when_a_turn_empties_the_instructions():
    tells(with_a_reviewer().agent().play(("write", "CLAUDE.md", "# Shop\n")), "CLAUDE.md")


@pytest.mark.parametrize(("paths", "holds"), [("*.{py,pyi}", True), ("web/**", False)])
def test_a_rule_of_claude_code_holds_for_its_paths(paths, holds):
    rule = f'---\npaths:\n  - "{paths}"\n---\n\n{SENTENCE}\n'
    files = {"CLAUDE.md": "# Shop\n", ".claude/rules/shop/money.md": rule}
    project = with_a_reviewer(finding(), files=files)
    assert (project.agent().play(FLOAT).kind == "block") == holds
    assert (SENTENCE in project.read("../asked")) == holds
