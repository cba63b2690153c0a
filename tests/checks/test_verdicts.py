"""After `install --checks` alone, new faults block and old ones are silent."""

import re

import edits
import pytest
from driver import does_not_block, is_silent, tells
from projects import (
    GO,
    PYTHON,
    RUST,
    TYPESCRIPT,
    build,
    start,
    switch_on,
    ts_package,
    user_edits,
)
from verdicts import blocks_at, blocks_in, blocks_test, fixes, runs

LAYOUTS = {"typescript": TYPESCRIPT, "python": PYTHON, "go": GO, "rust": RUST}


def cases(names, **by_layout):
    values = [pytest.param(LAYOUTS[it], *case, id=it) for it, case in by_layout.items()]
    return pytest.mark.parametrize(f"layout, {names}", values)


@cases(
    "edit, place",
    typescript=edits.TS_SIGNATURE,
    python=edits.PY_SIGNATURE,
    go=edits.GO_SIGNATURE,
    rust=edits.RUST_SIGNATURE,
)
def test_blocks_a_signature_change_at_its_caller_in_another_package(layout, edit, place):
    p, a = start(layout)
    a.edit(*edit)
    blocks_at(p, a.stop(), *place)


def test_blocks_a_signature_change_behind_stale_built_declarations():
    """`app` sees `core` only through an ignored dist/, which was built before the turn."""
    config = """\
{
  "extends": "../../tsconfig.base.json",
  "compilerOptions": { "composite": true, "rootDir": "src", "outDir": "dist" },
  "include": ["src"],
  "exclude": ["src/legacy.ts", "src/**/*.test.ts"],
  "references": [%s]
}
"""
    files = {
        "packages/core/package.json": ts_package("@shop/core", exports="./dist/index.js"),
        "packages/core/tsconfig.json": config % "",
        "packages/app/tsconfig.json": config % '{ "path": "../core" }',
    }
    p = build(TYPESCRIPT, files)
    p.sh("node_modules/.bin/tsc -b")
    switch_on(p)
    a = p.agent()
    a.edit(*edits.TS_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.TS_SIGNATURE.place)


@cases(
    "path, old, new",
    typescript=("packages/app/src/banner.ts", "build.shop", "build.title"),
    go=("app/banner.go", '"From " + text', '"From " + text + lowest.Unit'),
)
def test_blocks_a_missing_member(layout, path, old, new):
    p, a = start(layout)
    a.edit(path, old, new)
    blocks_at(p, a.stop(), path, new)


@cases(
    "edit, place",
    typescript=(
        ("packages/app/src/banner.ts", "const price", "var price"),
        ("packages/app/src/banner.ts", "var price"),
    ),
    python=edits.PY_LINT,
    go=(
        (
            "app/banner.go",
            '\treturn "From " + text\n',
            '\treturn "From " + text\n\treturn "free"\n',
        ),
        ("app/banner.go", '"free"'),
    ),
    rust=(
        ("crates/core/src/money.rs", "price.cents / 100", "price.cents.checked_div(100).unwrap()"),
        ("crates/core/src/money.rs", "unwrap()"),
    ),
)
def test_blocks_a_new_lint_error(layout, edit, place):
    p, a = start(layout)
    a.edit(*edit)
    blocks_at(p, a.stop(), *place)


def test_blocks_a_second_diagnostic_with_the_same_words_as_an_old_one():
    p, a = start(TYPESCRIPT)
    a.edit(
        "packages/core/src/legacy.ts",
        "export function",
        "export var retries = 3;\n\nexport function",
    )
    blocks_at(p, a.stop(), "packages/core/src/legacy.ts", "var retries")


@cases(
    "path, old, new",
    typescript=("packages/core/src/money.ts", "amount.toFixed(2);", "amount.toFixed( 3 )"),
    python=("src/shop/web/banner.py", 'f"From {text}"', "f'Only {text}'"),
    go=("app/banner.go", '"From " + text', '"Only "+text'),
    rust=("crates/core/src/money.rs", '"{} EUR", price', '"{} euros",price'),
)
def test_blocks_lost_formatting_with_a_command_that_mends_it(layout, path, old, new):
    p, a = start(layout)
    a.edit(path, old, new)
    reply = a.stop()
    blocks_in(reply, path)
    for command in fixes(reply):
        a.bash(command)
    assert new not in p.read(path), f"the fix did not format the file: {reply.text}"
    is_silent(a.stop())


@cases(
    "edit, name",
    typescript=(
        ("packages/core/src/cart.ts", "sum + price", "sum - price"),
        "total adds the prices",
    ),
    python=(edits.PY_WRONG_TOTAL, "test_total_adds_the_prices"),
    go=(("core/cart.go", "sum += price", "sum -= price"), "TestTotalAddsThePrices"),
    # cargo stops at the first red test binary unless it is told not to, and this test is in a later
    # one.
    rust=(edits.RUST_WRONG_SHIPPING, "shipping_grows_with_weight"),
)
def test_blocks_once_for_a_broken_test_beside_a_red_one(layout, edit, name):
    _, a = start(layout)
    a.edit(*edit)
    blocks_test(a.stop(), name)
    tells(a.stop())


def test_blocks_a_broken_test_in_a_package_that_depends_on_the_change():
    """A copy whose workspace link leads back to the project would find this test red
    before, too."""
    _, a = start(TYPESCRIPT)
    a.edit(*edits.TS_WRONG_SHIPPING)
    blocks_test(a.stop(), "due includes shipping")


def test_blocks_a_failing_new_test_and_shows_its_output():
    _, a = start(PYTHON)
    a.write(
        "tests/test_money.py",
        "from shop.money import Price, money\n\n\n"
        'def test_money_has_a_comma():\n    assert money(Price(1234)) == "12,34"\n',
    )
    reply = a.stop()
    blocks_test(reply, "test_money_has_a_comma")
    assert "12.34" in reply.text, reply.text


def test_blocks_a_new_fault_when_the_turn_mends_an_old_one():
    p, a = start(PYTHON)
    a.edit("src/shop/legacy.py", "return 7", 'return "7"')
    a.edit(*edits.PY_SIGNATURE.edit)
    blocks_at(p, a.stop(), *edits.PY_SIGNATURE.place)


def test_blocks_a_broken_test_when_the_turn_mends_the_red_one():
    _, a = start(GO)
    a.edit("core/cart.go", "amount - 1", "amount - amount/10")
    a.edit("core/cart.go", "weight * 2", "weight * 3")
    blocks_test(a.stop(), "TestDueIncludesShipping")


@cases(
    "deleted, place",
    typescript=("packages/app/src/build.d.ts", ("packages/app/src/banner.ts", "build: Build")),
    go=("core/units.go", ("core/money.go", "euros(")),
)
def test_blocks_deleting_a_file_that_is_used_without_an_import(layout, deleted, place):
    p, a = start(layout)
    a.bash(f"rm {deleted}")
    blocks_at(p, a.stop(), *place)


def test_blocks_in_untouched_files_after_a_change_to_the_compilers_config():
    p, a = start(
        TYPESCRIPT, {"packages/app/src/pick.ts": "export const found = [1, 2].includes(2);\n"}
    )
    a.edit("tsconfig.base.json", '"lib": ["es2020"]', '"lib": ["es2015"]')
    blocks_at(p, a.stop(), "packages/app/src/pick.ts", "includes")


def test_blocks_although_the_turn_removed_the_tools_config():
    """ruff.toml is the only sign of ruff here, and ruff finds this fault with or without it."""
    manifest = PYTHON.files["pyproject.toml"].split("\n[tool.ruff]")[0]
    p, a = start(
        PYTHON, {"pyproject.toml": manifest, "Makefile": None, "ruff.toml": 'lint.select = ["F"]\n'}
    )
    a.edit(*edits.PY_LINT.edit)
    a.bash("rm ruff.toml")
    blocks_at(p, a.stop(), *edits.PY_LINT.place)


@cases(
    "changes",
    typescript=[
        [
            ("packages/core/src/legacy.ts", "= 20", "= 25"),
            ("packages/core/src/untidy.ts", "= 2;", "= 3;"),
            edits.TS_HARMLESS,
        ]
    ],
    python=[
        [
            ("src/shop/legacy.py", "= 20", "= 25"),
            ("src/shop/untidy.py", "= 2", "= 3"),
            edits.PY_HARMLESS,
        ]
    ],
    go=[[("core/legacy.go", "= 20", "= 25"), ("core/untidy.go", "= 2", "= 3"), edits.GO_HARMLESS]],
    rust=[
        [
            ("crates/app/src/legacy.rs", "= 20", "= 25"),
            ("crates/core/src/untidy.rs", "= 2;", "= 3;"),
            edits.RUST_HARMLESS,
        ]
    ],
)
def test_spares_clean_edits_beside_each_old_fault(layout, changes):
    _, a = start(layout)
    for edit in changes:
        a.edit(*edit)
    is_silent(a.stop())


def test_spares_a_crate_root_whose_module_was_never_formatted():
    """Given lib.rs, rustfmt also reports every module below it."""
    _, a = start(RUST)
    a.edit("crates/core/src/lib.rs", '"shop"', '"fruit shop"')
    is_silent(a.stop())


def test_spares_old_faults_that_moved_within_their_file():
    p, a = start(PYTHON)
    function, constant = p.read("src/shop/legacy.py").split("\n\n\n")
    a.write("src/shop/legacy.py", f"{constant}RETRIES = 3\n\n\n{function}\n")
    is_silent(a.stop())


def test_spares_old_faults_in_a_renamed_file():
    _, a = start(TYPESCRIPT)
    a.bash("cd packages/core/src && git mv legacy.ts orders.ts && git mv untidy.ts currency.ts")
    a.edit("packages/core/src/orders.ts", "= 20", "= 25")
    is_silent(a.stop())


def test_spares_an_old_diagnostic_on_a_line_that_the_turn_rewrote():
    _, a = start(PYTHON)
    a.edit("src/shop/legacy.py", "return 7", "return 8")
    is_silent(a.stop())


@cases(
    "path, text, harmless",
    typescript=(
        "packages/core/src/generated/api.ts",
        "export var   VERSION: string=2\n",
        edits.TS_HARMLESS,
    ),
    python=("src/shop/generated/api.py", "import os\nVERSION: str=2\n", edits.PY_HARMLESS),
)
def test_spares_a_file_that_the_projects_tools_exclude(layout, path, text, harmless):
    _, a = start(layout)
    a.write(path, text)
    a.edit(*harmless)
    is_silent(a.stop())


def test_spares_what_the_user_broke_during_the_turn():
    p, a = start(PYTHON)
    a.edit("src/shop/web/banner.py", "From {text}", "Only {text}")
    user_edits(p, *edits.PY_SIGNATURE.edit)
    user_edits(p, *edits.PY_WRONG_TOTAL)
    a.edit("src/shop/cart.py", "amount - 1", "amount - 2")
    is_silent(a.stop())


def test_spares_the_next_turn_for_a_test_that_an_earlier_one_left_red():
    _, a = start(GO)
    a.edit("core/cart.go", "sum += price", "sum -= price")
    a.stop()
    a.stop()
    a.prompt()
    a.edit(*edits.GO_HARMLESS)
    tells(a.stop(), "not fixed yet")


def test_spares_what_a_mended_compile_error_was_hiding():
    """Before the turn, the package gave neither its vet finding nor its red test."""
    _, a = start(GO, {"core/units.go": GO.files["core/units.go"].replace("/ 100", '/ "100"')})
    a.edit("core/units.go", '"100"', "100")
    does_not_block(a.stop())


def test_a_diagnostic_that_the_tool_calls_a_warning_only_warns():
    _, a = start(TYPESCRIPT)
    a.edit("packages/app/src/banner.ts", "const price", "let price")
    tells(a.stop(), "packages/app/src/banner.ts:4")


def test_a_flaky_test_only_warns():
    """An isolated run leaves nothing behind, so only a direct one can remember its first try."""
    p, _ = start(PYTHON)
    p.sh("stopgate trust --yes --direct pytest")
    p.env["WAKE_FILE"] = f"{p.home}/woken"
    a = p.agent()
    a.write(
        "tests/test_stock.py",
        """\
import os
from pathlib import Path


def test_stock_service_answers():
    woken = Path(os.environ["WAKE_FILE"])
    was_awake = woken.exists()
    woken.touch()
    assert was_awake
""",
    )
    tells(a.stop(), "test_stock_service_answers", "flaky")


def test_only_tests_that_the_change_can_affect_are_run():
    p, a = start(GO)
    a.edit("app/banner.go", '"From "', '"Only "')
    is_silent(a.stop())
    printed = "".join(p.read(log) for log, _ in runs(p))
    assert set(re.findall(r'"Package":"[^"]*/(\w+)"', printed)) == {"app"}
