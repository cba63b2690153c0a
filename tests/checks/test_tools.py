"""Each tool that the four main layouts do not use: an old fault is spared, and a new one blocks."""

import json

import pytest
from driver import is_silent
from projects import (
    GO,
    TOOLS,
    Layout,
    as_json,
    link_packages,
    make_venv,
    put_on_path,
    start,
    use_go,
    use_node,
)
from verdicts import blocks_in, blocks_test, fixes


def node(packages, files, **manifest):
    def install(p):
        use_node(p)
        link_packages(p, ".", *packages)

    package = as_json(name="shop", devDependencies=dict.fromkeys(packages, "*"), **manifest)
    return Layout({".gitignore": "node_modules/\n", "package.json": package, **files}, install)


def python(tool, files):
    def install(p):
        make_venv(p, ".")
        put_on_path(p, f"{TOOLS}/py/bin/{tool}")

    return Layout({".gitignore": ".venv/\n", **files}, install)


def linter(tool, files, also=lambda p: None):
    def install(p):
        also(p)
        put_on_path(p, f"{TOOLS}/linters/bin/{tool}")

    return Layout(files, install)


LOOSE = "export const old = (a) => a == 0;\nexport const one = (a) => a === 1;\n"
TYPED = 'def old() -> int:\n    return "old"\n\n\ndef one() -> int:\n    return 1\n'
TSCONFIG = as_json(
    compilerOptions={"strict": True, "skipLibCheck": True, "module": "preserve"}, include=["src"]
)
COMPONENT = """\
<script lang="ts"%s>
const old: string = 0;
const one: number = 1;
</script>
"""
WORKFLOW = """\
on: push
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - run: actionlint
      - run: echo ${{ github.old }}
      - run: echo 1
"""

# The layout, a file, a text in it, a harmless replacement, and then a faulty one.
DIAGNOSTICS = {
    "biome": (
        node(["@biomejs/biome"], {"biome.json": "{}\n", "a.js": LOOSE}),
        "a.js",
        "=== 1",
        "=== 2",
        "== 3",
    ),
    "oxlint": (
        node(["oxlint"], {".oxlintrc.json": '{"rules": {"eqeqeq": "error"}}\n', "a.js": LOOSE}),
        *("a.js", "=== 1", "=== 2", "== 3"),
    ),
    "vue-tsc": (
        node(
            ["vue-tsc", "vue", "typescript"],
            {"tsconfig.json": TSCONFIG, "src/A.vue": COMPONENT % " setup"},
        ),
        *("src/A.vue", "= 1", "= 2", '= "three"'),
    ),
    "svelte-check": (
        node(
            ["svelte-check", "svelte", "typescript"],
            {"tsconfig.json": TSCONFIG, "src/A.svelte": COMPONENT % ""},
        ),
        *("src/A.svelte", "= 1", "= 2", '= "three"'),
    ),
    "pyright": (
        node(["pyright"], {"pyrightconfig.json": "{}\n", "a.py": TYPED}),
        *("a.py", "return 1", "return 2", "return None"),
    ),
    "ty": (
        python("ty", {"ty.toml": "", "a.py": TYPED}),
        "a.py",
        "return 1",
        "return 2",
        "return None",
    ),
    "golangci-lint": (
        linter("golangci-lint", {**GO.files, ".golangci.yml": 'version: "2"\n'}, use_go),
        *("core/legacy.go", "const PageSize = 20", "const PageSize = 25", "const pageSize = 25"),
    ),
    "shellcheck": (
        linter("shellcheck", {".shellcheckrc": "", "a.sh": '#!/bin/sh\nls $1\ncat "$2"\n'}),
        *("a.sh", 'cat "$2"', 'cat "$3"', "cat $4"),
    ),
    "actionlint": (
        linter("actionlint", {".github/workflows/ci.yml": WORKFLOW}),
        *(".github/workflows/ci.yml", "echo 1", "echo 2", "echo ${{ github.absent }}"),
    ),
}


@pytest.mark.parametrize("tool", DIAGNOSTICS)
def test_only_a_new_diagnostic_blocks(tool):
    layout, path, text, harmless, faulty = DIAGNOSTICS[tool]
    p, a = start(layout)
    a.edit(path, text, harmless)
    is_silent(a.stop())
    assert "old failure" in p.sh(f"stopgate log --last | grep 'check: {tool},'")
    a.prompt()
    a.edit(path, harmless, faulty)
    reply = a.stop()
    assert f"[{tool}]" in reply.text, reply
    assert reply.blocks[0].startswith(path), reply


FORMATTERS = {
    "biome": (node(["@biomejs/biome"], {"biome.json": "{}\n"}), "js", "export const a = 1;\n"),
    "black": (
        python("black", {"pyproject.toml": '[tool.black]\nextend-exclude = "excluded"\n'}),
        *("py", "a = 1\n"),
    ),
}


@pytest.mark.parametrize("tool", FORMATTERS)
def test_only_lost_formatting_blocks(tool):
    layout, extension, tidy = FORMATTERS[tool]
    untidy = tidy.replace(" = ", "=")
    _, a = start(layout, {f"a.{extension}": tidy, f"untidy.{extension}": untidy})
    a.edit(f"untidy.{extension}", "1", "2")
    a.write("excluded.py", untidy.removeprefix("export const "))
    a.edit(f"a.{extension}", " = ", "=")
    reply = a.stop()
    blocks_in(reply, f"a.{extension}")
    a.bash(*fixes(reply))
    is_silent(a.stop())


SUITE = """\
%sconst { total } = require("./cart");
test("known red", () => expect(total(1, 1)).toBe(0));
test("total adds", () => expect(total(3, 4)).toBe(7));
"""
CART = "exports.total = (a, b) => a + b;\n"
RUNNERS = {
    "jest": node(["jest"], {"cart.js": CART, "cart.test.js": SUITE % ""}),
    "bun-test": node(
        ["bun"],
        {
            "cart.js": CART,
            "cart.test.js": SUITE % 'const { expect, test } = require("bun:test");\n',
        },
        scripts={"test": "bun test"},
    ),
}


@pytest.mark.parametrize("tool", RUNNERS)
def test_only_a_broken_test_blocks(tool):
    _, a = start(RUNNERS[tool])
    a.edit("cart.js", "a + b", "b + a")
    is_silent(a.stop())
    a.prompt()
    a.edit("cart.js", "b + a", "b * a")
    reply = a.stop()
    blocks_test(reply, "total adds")
    assert "12" in reply.text, reply.text


def test_jest_runs_es_modules_by_the_config_of_a_manifest_indented_with_tabs():
    manifest = {
        "type": "module",
        "scripts": {"test": "NODE_OPTIONS=--experimental-vm-modules jest"},
        "jest": {"transform": {}, "testMatch": ["**/*.check.js"]},
    }
    files = {
        "package.json": json.dumps(manifest, indent="\t"),
        "packages/cart/package.json": as_json(name="cart", type="module"),
        "packages/cart/cart.js": "export const total = (a, b) => a + b;\n",
        "packages/cart/cart.check.js": 'import { total } from "./cart.js";\n'
        'test("total adds", () => expect(total(3, 4)).toBe(7));\n',
    }
    _, a = start(node(["jest"], files))
    a.edit("packages/cart/cart.js", "a + b", "a * b")
    blocks_test(a.stop(), "total adds")
