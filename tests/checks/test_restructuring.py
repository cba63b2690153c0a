"""Changes to a project's layout and to its tests, where old and new are hard to tell apart."""

import dataclasses

import edits
import pytest
from driver import is_silent, tells
from projects import GO, PYTHON, RUST, TYPESCRIPT, start
from verdicts import blocks_at, blocks_test


def test_spares_the_old_faults_of_a_package_that_moved():
    _, a = start(GO)
    a.bash("mkdir internal; git mv core internal/core")
    a.edit("app/banner.go", "shop/core", "shop/internal/core")
    is_silent(a.stop())


def test_blocks_deleting_a_crate_that_another_needs():
    _, a = start(RUST)
    a.bash("rm -r crates/core")
    assert a.stop().text.count("` ran before this change, and now gives no result\n") == 2


@pytest.mark.parametrize("config", ['throw new Error("no settings");\n', "process.exit(3);\n"])
def test_a_tool_that_no_longer_starts_is_reported_at_its_changed_config(config):
    _, a = start(TYPESCRIPT)
    a.write("packages/app/src/answer.ts", "export const answer = 42;\n")
    a.write("packages/app/vitest.config.mjs", config)
    assert "packages/app/vitest.config.mjs:1 [vitest] `vitest` ran before" in a.stop().text


def test_blocks_behind_an_outdated_lock_file_and_leaves_that_alone():
    p, a = start(RUST)
    lock = p.read("Cargo.lock")
    a.edit("crates/app/Cargo.toml", "1.0.0", "1.0.1")
    a.edit(*edits.RUST_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.RUST_SIGNATURE.place)
    assert p.read("Cargo.lock") == lock


def test_spares_an_old_broken_package_that_a_new_one_imports():
    _, a = start(GO, {"stale/stale.go": 'package stale\n\nvar Size int = "large"\n'})
    a.write("fresh/fresh.go", 'package fresh\n\nimport _ "example.invalid/shop/stale"\n')
    a.edit("app/banner.go", '"From "', '"Only "')
    tells(a.stop(), "stale/stale.go:3")


def test_an_old_panic_that_hides_other_tests_is_told():
    panics = 'package core\n\nimport "testing"\n\nfunc TestA(t *testing.T) { panic("old") }\n'
    _, a = start(GO, {"core/a_test.go": panics})
    a.edit("core/cart.go", "sum += price", "sum -= price")
    tells(a.stop(), "TestA panics")


def test_blocks_a_broken_test_that_needs_git():
    test = """\
import subprocess

from shop.money import Price, money


def test_money_in_a_repository():
    subprocess.check_output(["git", "rev-parse", "HEAD"])
    assert money(Price(100)) == "1.00"
"""
    _, a = start(PYTHON, {"tests/test_money.py": test})
    a.edit("src/shop/money.py", ".2f", ".1f")
    blocks_test(a.stop(), "test_money_in_a_repository")


def test_blocks_a_failing_row_that_is_added_to_a_table():
    test = """\
import pytest

ROWS = [1]


@pytest.mark.parametrize("row", ROWS)
def test_rows_are_small(row):
    assert row < 5
"""
    _, a = start(PYTHON, {"tests/test_rows.py": test})
    a.edit("tests/test_rows.py", "[1]", "[1, 9]")
    blocks_test(a.stop(), "test_rows_are_small[9]")


def test_blocks_in_a_crate_that_shares_its_name_with_a_dependency_and_has_an_odd_path():
    namesake = '[package]\nname = "shop-core"\nversion = "0.1.0"\n'
    manifest = RUST.files["crates/app/Cargo.toml"].replace(
        "[dependencies]", '[dependencies]\nold = { package = "shop-core", path = "../../vendor" }'
    )
    files = {
        "Cargo.toml": RUST.files["Cargo.toml"].replace(
            "resolver", 'exclude = ["vendor"]\nresolver'
        ),
        "crates/app/Cargo.toml": manifest,
        "vendor/Cargo.toml": namesake,
        "vendor/src/lib.rs": "",
    }
    p, a = start(dataclasses.replace(RUST, name="the café #1"), files)
    a.edit(*edits.RUST_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.RUST_SIGNATURE.place)
