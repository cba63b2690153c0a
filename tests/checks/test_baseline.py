"""The baseline is there whenever it is needed, and making it harms nothing."""

import edits
import pytest
from driver import is_silent, tells
from projects import GO, PYTHON, RUST, TYPESCRIPT, build, start, switch_on, user_edits
from verdicts import (
    blocks_at,
    blocks_test,
    check,
    check_blocks_at,
    check_is_clean,
    contents,
    is_unchanged,
    line_of,
    runs,
)

AUTO = "checks: auto\n"


def test_blocks_after_the_users_own_edit():
    p, a = start(GO, config=AUTO)
    a.edit(*edits.GO_HARMLESS)
    a.stop()
    user_edits(p, "core/units.go", "cents / 100", "(cents + 50) / 100")
    a.prompt()
    a.edit(*edits.GO_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.GO_SIGNATURE.place)


def test_blocks_after_a_turn_that_only_edited_documents():
    _, a = start(PYTHON, config="checks: [auto]\n")
    a.edit("README.md", "fruit", "fruit and nuts")
    is_silent(a.stop())
    a.prompt()
    a.edit(*edits.PY_WRONG_TOTAL)
    blocks_test(a.stop(), "test_total_adds_the_prices")


def test_blocks_when_a_formatter_also_touched_another_file():
    p, a = start(PYTHON)
    a.edit(*edits.PY_SIGNATURE.edit)
    a.bash(".venv/bin/ruff format .")
    assert "untidy.py" in p.sh("git status --short")
    blocks_at(p, a.stop(), *edits.PY_SIGNATURE.place)


def test_blocks_when_the_turn_committed_its_change():
    p, a = start(GO)
    a.edit(*edits.GO_SIGNATURE.edit)
    a.bash("git commit -qam 'Show the unit'")
    blocks_at(p, a.stop(), *edits.GO_SIGNATURE.place)


def test_spares_the_users_uncommitted_faults_from_before_the_turn():
    """HEAD is no baseline here, and neither is a copy that leaves out untracked files."""
    p = build(GO)
    switch_on(p)
    user_edits(p, "core/cart.go", "sum += price", "sum -= price")
    p.write("core/draft.go", "package core\n\nfunc Draft(n int) int {\n\tn = n\n\treturn n\n}\n")
    a = p.agent()
    a.edit(*edits.GO_HARMLESS)
    is_silent(a.stop())


def ci_clone(edit):
    """A fresh clone whose last commit is this edit. stopgate has no state, and nothing is
    approved."""
    p = build(GO, config=AUTO)
    user_edits(p, *edit)
    p.sh("git commit -qam change && git clone -q . ../clone")
    p.root = f"{p.home}/clone"
    return p


def test_blocks_a_range_in_a_fresh_clone():
    edit, (path, text) = edits.GO_SIGNATURE
    p = ci_clone(edit)
    check_blocks_at(p, "--trust --range HEAD~1..HEAD", path, line_of(p, path, text))


def test_spares_a_clean_range_in_a_fresh_clone():
    check_is_clean(ci_clone(edits.GO_HARMLESS), "--trust --range HEAD~1..HEAD")


def stage_only(p, path, old, new):
    """The index has the edit, and the disk does not."""
    before = p.read(path)
    user_edits(p, path, old, new)
    p.sh(f"git add {path}")
    p.write(path, before)


def test_blocks_a_staged_fault_that_the_disk_lacks_and_changes_nothing():
    p = build(TYPESCRIPT)
    switch_on(p)
    # This leaves vitest's cache in node_modules, where a run on a copy could write through a link.
    p.run("node_modules/.bin/vitest run; cd packages/app && node_modules/.bin/vitest run")
    edit, (path, text) = edits.TS_SIGNATURE
    stage_only(p, *edit)
    before = contents(p)
    check_blocks_at(p, "--staged", path, line_of(p, path, text))
    is_unchanged(p, before)


def test_spares_a_clean_index_when_the_disk_is_broken_and_changes_nothing():
    """Through the editable install, a careless copy of the index would import the broken code."""
    p = build(PYTHON)
    switch_on(p)
    stage_only(p, *edits.PY_HARMLESS)
    user_edits(p, *edits.PY_WRONG_TOTAL)
    user_edits(p, *edits.PY_SIGNATURE.edit)
    before = contents(p)
    check_is_clean(p, "--staged")
    is_unchanged(p, before)


def test_blocks_a_staged_edit_that_breaks_a_test_when_the_disk_lacks_it():
    p = build(PYTHON)
    switch_on(p)
    stage_only(p, *edits.PY_WRONG_TOTAL)
    code, review = check(p, "--staged")
    assert code == 1 and "test_total_adds_the_prices" in str(review["findings"]), review


@pytest.mark.parametrize(
    "config",
    [None, "checks:\n  - id: build\n    run: cargo check --workspace\n"],
    ids=["detected", "configured"],
)
def test_blocks_and_cargo_still_sees_the_broken_code(config):
    """A copy that shares the project's target folder leaves it looking fresh."""
    p = build(RUST, config=config)
    p.sh("cargo check --workspace")
    switch_on(p)
    a = p.agent()
    a.edit(*edits.RUST_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.RUST_SIGNATURE.place)
    for command in (
        "cargo check --workspace",
        "cargo clippy --workspace",
        "cargo test --workspace --no-run",
    ):
        assert "E0061" in p.run(command).stderr, command


def test_blocks_through_uv_run_and_the_install_still_points_at_the_project():
    """Run in a copy, `uv run` moves the editable install there."""
    p = build(PYTHON, config="checks:\n  - id: tests\n    run: uv run pytest -k total\n")
    p.sh("uv run python -c pass && git add -A && git commit -qm 'Lock'")
    switch_on(p)
    a = p.agent()
    a.edit(*edits.PY_WRONG_TOTAL)
    reply = a.stop()
    installed = p.sh(".venv/bin/python -c 'import shop; print(shop.__file__)'").strip()
    assert installed == p.path("src/shop/__init__.py")
    blocks_test(reply, "test_total_adds_the_prices")


def test_nothing_runs_again_on_an_unchanged_tree():
    p = build(PYTHON)
    switch_on(p)
    a = p.agent()
    a.edit(*edits.PY_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.PY_SIGNATURE.place)
    first = runs(p)
    tells(a.stop(), edits.PY_SIGNATURE.place[0])
    assert first and runs(p) == first
    a.edit("src/shop/money.py", "unit: str", 'unit: str = "EUR"')
    is_silent(a.stop())
