"""The project's own command is what runs, narrowing hides nothing, and a block says enough."""

import glob
import json
import time

import pytest
from driver import does_not_block, is_silent, tells
from projects import (
    Layout,
    as_json,
    build,
    link,
    link_packages,
    make_venv,
    one_check,
    start,
    switch_on,
    use_cargo,
    use_go,
    use_node,
)
from verdicts import blocks_at, blocks_test, checks_of_last_turn, fixes, runs

CART = "def total(prices):\n    return sum(prices)\n"
CART_TEST = "from cart import total\n\n\ndef test_total():\n    assert total([3, 4]) == 7\n"
BREAK = ("cart.py", "sum(prices)", "max(prices)")
OPTIONS = {
    "strict": True,
    "types": [],
    "lib": ["es5"],
    "module": "esnext",
    "moduleResolution": "bundler",
}


def python(files, *tools):
    base = {".gitignore": ".venv/\n__pycache__/\n.*_cache/\n", "cart.py": CART}
    return Layout({**base, **files}, lambda p: make_venv(p, ".", *tools))


def node(tools, scripts, files):
    def install(p):
        use_node(p)
        link_packages(p, ".", *tools)

    package = as_json(type="module", scripts=scripts, devDependencies=dict.fromkeys(tools, "*"))
    base = {".gitignore": "node_modules/\ndist/\n", "package.json": package}
    return Layout({**base, **files}, install)


def test_the_tasks_wrapper_variable_and_selection_are_kept():
    live = "import pytest\n\n\n@pytest.mark.live\ndef test_live():\n    assert False\n"
    needs_variable = "import os\n\n\ndef test_shop():\n    assert os.environ['SHOP'] == 'fruit'\n"
    makefile = "test:\n\tSHOP=fruit python -m pytest -m 'not live'\n"
    _, a = start(python({"Makefile": makefile, "tests/test_cart.py": CART_TEST}, "pytest"))
    a.write("tests/test_live.py", live)
    a.write("tests/test_shop.py", needs_variable)
    is_silent(a.stop())
    a.prompt()
    a.edit(*BREAK)
    blocks_test(a.stop(), "test_total")


def test_a_warning_blocks_where_the_script_allows_none():
    files = {"eslint.config.js": 'export default [{ rules: { "prefer-const": "warn" } }];\n'}
    p, a = start(node(["eslint"], {"lint": "eslint . --fix --max-warnings 0"}, files))
    a.write("rate.js", "let rate = 1;\nexport { rate };\n")
    blocks_at(p, a.stop(), "rate.js", "let rate")


@pytest.mark.parametrize(
    "command, check", [("node rate.test.js", "task-test"), ("node --test", "node-test")]
)
def test_a_script_that_asserts_blocks_with_a_known_runner_or_without(command, check):
    test = 'import { equal } from "assert";\nimport { rate } from "./rate.js";\nequal(rate, 20);\n'
    files = {"rate.js": "export const rate = 20;\n", "rate.test.js": test}
    _, a = start(node([], {"test": command}, files))
    a.edit("rate.js", "20", "21")
    blocks_test(a.stop(), check)


def test_a_package_is_built_before_the_one_that_reads_its_dist():
    emits = {**OPTIONS, "declaration": True, "outDir": "dist"}
    files = {
        "core/package.json": as_json(name="core", types="dist/a.d.ts", scripts={"build": "tsc"}),
        "core/tsconfig.json": as_json(compilerOptions=emits, files=["a.ts"]),
        "core/a.ts": "export const ONE = 1;\n",
        "app/package.json": as_json(scripts={"check": "tsc --noEmit"}, dependencies={"core": "*"}),
        "app/tsconfig.json": as_json(compilerOptions=OPTIONS),
        "app/main.ts": 'import { ONE } from "core";\n\nexport const one: number = ONE;\n',
    }
    p = build(node(["typescript"], {}, files))
    link(p.path("app/node_modules/core"), "../../core")
    p.sh("node_modules/.bin/tsc -p core")
    switch_on(p)
    a = p.agent()
    a.edit("core/a.ts", "export", "export const TWO = 2;\nexport")
    is_silent(a.stop())
    a.prompt()
    a.write("app/two.ts", 'export { TWO } from "core";\n')
    is_silent(a.stop())
    a.prompt()
    a.edit("core/a.ts", "ONE = 1", 'ONE = "1"')
    blocks_at(p, a.stop(), "app/main.ts", "one: number")
    assert "TWO" not in p.read("core/dist/a.d.ts")


def test_a_worktree_uses_the_main_checkouts_environment_on_its_own_sources():
    p = build(python({"pytest.ini": "[pytest]\n", "tests/test_cart.py": CART_TEST}, "pytest"))
    (packages,) = glob.glob(p.path(".venv/lib/*/site-packages"))
    p.write(f"{packages}/shop.pth", p.root + "\n")
    switch_on(p)
    p.sh("git worktree add -q ../feature")
    p.root = f"{p.home}/feature"
    a = p.agent()
    a.edit(*BREAK)
    blocks_test(a.stop(), "test_total")


def test_unittest_tells_a_broken_test_from_a_red_one():
    tests = """\
import unittest

from cart import total


class CartTest(unittest.TestCase):
    def test_known_red(self):
        self.assertEqual(total([1]), 2)

    def test_total(self):
        self.assertEqual(total([3, 4]), 7)
"""
    p, a = start(python({"Makefile": "test:\n\tpython -m unittest\n", "test_cart.py": tests}))
    a.edit(*BREAK)
    blocks_at(p, a.stop(), "test_cart.py", "[3, 4]")


READS_DATA = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "rate.md": "20\n",
    "limits/one.txt": "3\n",
    "test_limits.py": "import glob\n\n\ndef test_limits():\n"
    "    assert '3' in open(glob.glob('limits/*')[0]).read()\n",
    "README.md": "# Shop\n",
    "test_cart.py": CART_TEST,
    "test_rate.py": "def test_rate():\n    assert '20' in open('rate.md').read()\n",
}


def test_a_document_runs_the_tests_only_if_code_names_it():
    p, a = start(python(READS_DATA, "pytest"))
    a.edit("README.md", "Shop", "Fruit")
    is_silent(a.stop())
    assert checks_of_last_turn(p) == set()
    a.prompt()
    a.edit("rate.md", "20", "21")
    blocks_test(a.stop(), "test_rate")


def pretend_slow(p):
    for path in glob.glob(f"{p.state}/v1/results/*"):
        if "measured" in p.read(path) and not path.endswith(".log"):
            p.write(path, json.dumps({"milliseconds": 60_000, "measured": int(time.time())}))


@pytest.mark.parametrize("is_slow", [False, True])
def test_the_whole_follows_the_related_tests_unless_it_is_slow(is_slow):
    p, a = start(python(READS_DATA, "pytest"))
    if is_slow:
        p.sh("stopgate doctor --run")
        pretend_slow(p)
    a.edit("cart.py", "sum(prices)", "sum(prices, 0)")
    a.edit("limits/one.txt", "3", "4")
    if is_slow:
        tells(a.stop(), "related tests only")
    else:
        blocks_test(a.stop(), "test_limits")


def test_a_file_behind_a_feature_is_told_as_not_compiled():
    files = {
        ".gitignore": "target/\n",
        "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n\n[features]\nexport = []\n',
        "src/lib.rs": '#[cfg(feature = "export")]\npub mod export;\n',
        "src/export.rs": "pub const ONE: u32 = 1;\n",
    }
    _, a = start(Layout(files, use_cargo))
    a.edit("src/export.rs", "u32", "bool")
    tells(a.stop(), "no check compiled src/export.rs")


def test_a_build_tag_of_the_task_is_kept():
    files = {
        "go.mod": "module example.invalid/shop\n\ngo 1.22\n",
        "Makefile": "lint:\n\tgo vet -tags seeds ./...\n",
        "seed.go": "//go:build seeds\n\npackage shop\n\nvar Seeds int = 1\n",
        "shop.go": "package shop\n",
    }
    p, a = start(Layout(files, use_go))
    a.edit("seed.go", "= 1", '= "1"')
    blocks_at(p, a.stop(), "seed.go", "var Seeds")


def test_a_block_shows_what_differs_and_a_command_that_reruns_the_test():
    order = '{ id: 1, customer: "Example Customer", city: "Exampleton", shipping: 495 }'
    test = (
        'import { order } from "./order.js";\n\n'
        f'test("builds (all)", () => expect(order).toEqual({order}));\ntest("other", () => {{}});\n'
    )
    files = {"order.js": f"export const order = {order};\n", "order.test.js": test}
    p, a = start(node(["vitest"], {"test": "TZ=UTC vitest --globals"}, files))
    a.edit("order.js", "495", "594")
    reply = a.stop()
    blocks_test(reply, '"shipping": 594')
    (command,) = fixes(reply)
    assert "1 failed | 1 skipped" in p.run(f"export NO_COLOR=1; {command}").stdout


def test_a_block_shows_the_line_of_a_type_error_that_names_the_cause():
    files = {
        "tsconfig.json": as_json(compilerOptions=OPTIONS),
        "a.ts": "const a = { item: { price: 1 } };\nlet b: { item: { price: number } } = a;\n",
    }
    _, a = start(node(["typescript"], {}, files))
    a.edit("a.ts", "price: 1", 'price: "1"')
    assert "'string' is not assignable to type 'number'" in a.stop().text


def test_a_failing_command_is_shown_by_what_it_newly_prints():
    script = "seq 20 | sed 's/^/error in old note /'\n! grep max cart.py\n"
    _, a = start(python({"drift.sh": script}), config=one_check("sh drift.sh"))
    a.edit(*BREAK)
    text = a.stop().text
    assert "max(prices)" in text and "old note" not in text


@pytest.mark.parametrize(
    "result, is_failure",
    [
        ({"message": {"id": "no"}}, True),
        ({"suppressions": [{"kind": "external", "status": "rejected"}]}, True),
        ({"kind": "pass"}, False),
        ({"baselineState": "absent"}, False),
    ],
)
def test_sarif_is_read_as_its_specification_says(result, is_failure):
    place = {"physicalLocation": {"artifactLocation": {"uri": "cart.py"}}}
    found = {"ruleId": "R1", "message": {"text": "No."}, "locations": [place], **result}
    driver = {"rules": [{"id": "R1", "messageStrings": {"no": {"text": "No."}}}]}
    log = json.dumps({"runs": [{"tool": {"driver": driver}, "results": [found]}]})
    config = one_check("! grep -q max cart.py || cat log.sarif", format="sarif")
    p, a = start(Layout({"cart.py": CART, "log.sarif": log}, lambda p: None), config=config)
    a.edit(*BREAK)
    if is_failure:
        blocks_at(p, a.stop(), "cart.py", "def total")
    else:
        does_not_block(a.stop())


def test_an_earlier_step_and_the_tests_share_one_shell():
    makefile = "test:\n\texport D=$$(mktemp -d); echo 1 > seed; cp seed $$D; pytest\n"
    _, a = start(python({"Makefile": makefile, "test_cart.py": CART_TEST}, "pytest"))
    a.write(
        "test_seed.py", "import os\n\n\ndef test_seed():\n    open(os.environ['D'] + '/seed')\n"
    )
    is_silent(a.stop())


@pytest.mark.parametrize(
    ("steps", "stands"),
    [
        (["make test"], True),
        (["cd . && .venv/bin/pytest -q 2>&1", "git status"], True),
        (["make test | tail"], False),
        (["make test || true"], False),
        (["make -n test"], False),
        ([".venv/bin/pytest -q -k total"], False),
        (["export CI=1 && make test"], False),
        (["make test", ("user", "echo '# later' >> test_cart.py")], False),
        # A folder's time lags the clock by a few milliseconds.
        (["make test", ("user", "sleep 0.05; rm notes/old.txt")], False),
        (["make test", ("edit", "cart.py", "list(", "tuple(")], False),
    ],
)
def test_the_agents_own_run_stands_only_for_the_very_task_on_the_same_tree(steps, stands):
    files = {"Makefile": "test:\n\t.venv/bin/pytest -q\n", "test_cart.py": CART_TEST}
    p, a = start(python({**files, "notes/old.txt": "", "notes/new.txt": ""}, "pytest"))
    is_silent(a.play(("edit", "cart.py", "sum(prices)", "sum(list(prices))"), *steps))
    assert checks_of_last_turn(p) == {"pytest"}
    assert (not runs(p)) == stands


def test_the_agents_own_run_of_a_task_that_hides_a_failure_does_not_stand():
    recipe = "test:\n\t.venv/bin/pytest; echo done\n"
    _, a = start(python({"Makefile": recipe, "test_cart.py": CART_TEST}, "pytest"))
    blocks_test(a.play(("edit", *BREAK), "make test"), "test_total")
