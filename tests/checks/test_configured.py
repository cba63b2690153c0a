"""Checks that are written by hand."""

import edits
from driver import is_silent, tells
from projects import GO, PYTHON, TYPESCRIPT, one_check, start
from verdicts import blocks_at, blocks_in, blocks_test


def test_blocks_at_a_caller_with_the_default_baseline():
    p, a = start(PYTHON, config=one_check(".venv/bin/mypy"))
    a.edit(*edits.PY_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.PY_SIGNATURE.place)


def test_a_recorded_baseline_never_copies_and_never_ends_in_a_bare_allow():
    p, _ = start(GO, config=one_check('pwd -P >>"$FOLDERS"; go vet ./...', baseline="recorded"))
    p.env["FOLDERS"] = f"{p.home}/folders"
    a = p.agent()
    a.edit(*edits.GO_SIGNATURE.edit)
    tells(a.stop(), "app/banner.go:6")
    assert set(p.read(p.env["FOLDERS"]).splitlines()) == {p.root}


def test_blocks_on_the_turns_own_line_with_no_baseline():
    """go vet puts `vet: ` before a type error."""
    _, a = start(GO, config=one_check("go vet ./...", baseline="recorded"))
    a.edit("app/banner.go", '"From " + text', '"From " + text + lowest.Unit')
    assert a.stop().blocks == ["app/banner.go:7 [own]"]


def test_blocks_at_a_caller_with_the_last_turns_record():
    p, a = start(GO, config=one_check("go vet ./...", baseline="recorded"))
    a.edit(*edits.GO_HARMLESS)
    a.stop()
    a.prompt()
    a.edit(*edits.GO_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.GO_SIGNATURE.place)


def test_blocks_with_output_that_is_relative_to_cwd():
    p, a = start(TYPESCRIPT, config=one_check("node_modules/.bin/tsc --noEmit", cwd="packages/app"))
    a.edit("packages/app/src/banner.ts", "build.shop", "build.title")
    blocks_at(p, a.stop(), "packages/app/src/banner.ts", "build.title")


def test_blocks_with_files_that_are_relative_to_cwd():
    """Given paths from the root, vitest finds no related test and passes."""
    config = one_check(
        "node_modules/.bin/vitest related --run {files}", cwd="packages/app", paths=["*.ts"]
    )
    _, a = start(TYPESCRIPT, config=config)
    a.edit("packages/app/src/checkout.ts", "amount + shipping", "amount - shipping")
    blocks_test(a.stop(), "due includes shipping")


def test_blocks_a_file_that_a_format_check_newly_lists():
    """gofmt -l exits 0, and lists the old file too."""
    _, a = start(GO, config=one_check("gofmt -l .", kind="format"))
    a.write("app/hours.go", "package app\n\nconst Opens=9\n")
    blocks_in(a.stop(), "app/hours.go")


def test_spares_a_file_that_a_format_check_listed_before():
    _, a = start(GO, config=one_check("gofmt -l .", kind="format"))
    a.edit("core/untidy.go", "= 2", "= 3")
    is_silent(a.stop())


# It prints nothing, so only the report can name a test.
REPORT = one_check(".venv/bin/pytest --junitxml {report} >/dev/null")


def test_blocks_a_broken_test_beside_a_red_one_from_a_report():
    _, a = start(PYTHON, config=REPORT)
    a.edit(*edits.PY_WRONG_TOTAL)
    blocks_test(a.stop(), "test_total_adds_the_prices")


def test_spares_a_test_that_the_report_had_red_before():
    _, a = start(PYTHON, config=REPORT)
    a.edit(*edits.PY_HARMLESS)
    is_silent(a.stop())


def test_a_broken_test_beside_a_red_one_is_no_bare_allow_without_a_report():
    """The command failed before as well, but not with the same failures."""
    _, a = start(PYTHON, config=one_check(".venv/bin/pytest -q"))
    a.edit(*edits.PY_WRONG_TOTAL)
    assert a.stop().kind != "allow"


def test_blocks_with_output_behind_a_task_runners_prefix():
    """Each line starts with `packages/app typecheck: `, and its path is relative to that
    package."""
    p, a = start(TYPESCRIPT, config=one_check("pnpm -r --no-bail --parallel run typecheck"))
    a.edit(*edits.TS_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.TS_SIGNATURE.place)


def test_blocks_with_eslints_default_output_from_a_subshell():
    p, a = start(TYPESCRIPT, config=one_check("(cd packages && ../node_modules/.bin/eslint .)"))
    a.edit("packages/app/src/banner.ts", "const price", "var price")
    blocks_at(p, a.stop(), "packages/app/src/banner.ts", "var price")
