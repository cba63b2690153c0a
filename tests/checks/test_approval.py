"""Nothing runs unasked, and a check that cannot run is never kept quiet."""

import os
import re

import edits
from driver import does_not_block, is_silent, tells
from projects import GO, PYTHON, TYPESCRIPT, build, start, switch_on
from verdicts import blocks_at, checks_of_last_turn, line_of, runs


def test_install_shows_the_tools_in_use_and_writes_no_config():
    p = build(TYPESCRIPT)
    shown = p.sh("stopgate install --checks 2>&1")
    assert all(it in shown for it in ("tsc", "eslint", "prettier", "vitest")), shown
    assert not any(it in shown for it in ("jest", "biome", "pytest")), shown
    assert not [it for it in os.listdir(p.root) if it.startswith(".stopgate")]


def test_nothing_runs_or_is_said_until_checks_are_asked_for():
    p = build(PYTHON)
    p.sh("stopgate install")
    a = p.agent()
    a.edit(*edits.PY_SIGNATURE.edit)
    is_silent(a.stop())
    assert not runs(p)
    switch_on(p)
    a.prompt()
    a.edit(*edits.PY_LINT.edit)
    blocks_at(p, a.stop(), *edits.PY_LINT.place)


def test_the_config_that_init_writes_runs_nothing_until_it_is_trusted():
    p = build(PYTHON)
    p.sh("stopgate init && stopgate install && git add .stopgate.yml && git commit -qm Gate")
    a = p.agent()
    a.edit(*edits.PY_SIGNATURE.edit)
    tells(a.stop(), "stopgate trust")
    assert not runs(p)
    p.sh("stopgate trust --yes")
    a.prompt()
    a.edit(*edits.PY_LINT.edit)
    blocks_at(p, a.stop(), *edits.PY_LINT.place)


def test_a_tool_that_is_detected_later_needs_its_own_approval():
    manifest = PYTHON.files["pyproject.toml"].split("\n[tool.ruff]")[0]
    p = build(
        PYTHON, {"pyproject.toml": manifest, "Makefile": None, "mypy.ini": "[mypy]\nfiles = src\n"}
    )
    switch_on(p)
    p.write("ruff.toml", 'lint.select = ["F"]\n')
    a = p.agent()
    a.edit(*edits.PY_LINT.edit)
    does_not_block(a.stop())
    assert checks_of_last_turn(p) == {"mypy"}
    switch_on(p)
    a.prompt()
    a.edit("src/shop/cart.py", "    return amount - 1", "    rate = 10\n    return amount - 1")
    blocks_at(p, a.stop(), "src/shop/cart.py", "rate = 10")


def test_blocks_in_a_linked_worktree_with_the_repositorys_approval():
    p = build(GO)
    switch_on(p)
    p.sh("git worktree add -q ../feature")
    p.root = f"{p.home}/feature"
    a = p.agent()
    a.edit(*edits.GO_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.GO_SIGNATURE.place)


def test_rules_sets_the_level_of_a_detected_check():
    p, a = start(PYTHON, config="checks: auto\nrules:\n  ruff: warn\n")
    edit, (path, text) = edits.PY_LINT
    a.edit(*edit)
    tells(a.stop(), f"{path}:{line_of(p, path, text)}")


def test_a_check_of_the_config_replaces_the_detected_one_with_its_id():
    config = """\
checks:
  - auto
  - id: ruff
    paths: ["*.py"]
    run: .venv/bin/ruff check --select T20 {files}
"""
    p, a = start(PYTHON, config=config)
    a.edit(*edits.PY_LINT.edit)
    is_silent(a.stop())
    a.prompt()
    a.edit("src/shop/cart.py", "    return amount - 1", "    print(amount)\n    return amount - 1")
    blocks_at(p, a.stop(), "src/shop/cart.py", "print(")


def test_a_missing_tool_is_told_once_and_is_a_fault_for_doctor():
    p, a = start(PYTHON)
    well = p.run("stopgate doctor")
    assert well.returncode == 0 and ".venv/bin/" in well.stdout, well.stdout
    p.sh("rm -r .venv/bin/mypy .venv/lib/*/site-packages/mypy; ! command -v mypy")
    a.edit(*edits.PY_SIGNATURE.edit)
    tells(a.stop(), "mypy")
    a.prompt()
    a.edit(*edits.PY_HARMLESS)
    is_silent(a.stop())
    ill = p.run("stopgate doctor")
    assert ill.returncode == 1 and "mypy" in ill.stdout, ill.stdout


def test_a_tool_that_cannot_load_the_project_is_told():
    """It fails in the same way before and after, which proves nothing about the change."""
    files = {"core/ids.go": 'package core\n\nimport _ "example.invalid/absent"\n'}
    _, a = start(GO, files)
    a.edit(*edits.GO_SIGNATURE.edit)
    assert a.stop().kind != "allow"


def test_doctor_run_runs_each_check_and_leaves_the_sources_alone():
    p = build(PYTHON)
    switch_on(p)
    status = p.sh("git status --short")
    said = p.run("stopgate doctor --run", timeout=600).stdout
    timed = re.findall(r"the check `(\S+)` .* \d+ ms", said)
    assert timed == ["mypy", "pytest", "ruff", "ruff-format"], said
    assert p.sh("git status --short") == status
