"""Small projects in real layouts, with real tools. TOOLS names the folder that `setup.sh` filled.

Every project has old faults from its first commit: diagnostics in `legacy.*`, a file
`untidy.*` that is not
formatted, and a red test whose name says "known red".
"""

import glob
import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass

import driver

TOOLS = os.path.realpath(os.environ["TOOLS"])


@dataclass(frozen=True)
class Layout:
    files: dict[str, str]
    install: Callable[[driver.Project], None]
    name: str = "repo"


def build(layout, files=None, config=None):
    """The committed project with its dependencies installed. In `files`, None leaves a file out."""
    files = {**layout.files, **(files or {}), ".stopgate.yml": config}
    p = driver.Project(files, name=layout.name)
    put_on_path(p, shutil.which("git"))
    layout.install(p)
    p.sh("git init -q && git add -A && git commit -qm start")
    return p


def switch_on(p):
    """All that a user does: one command, or with a config, the hooks and their trust."""
    has_config = os.path.exists(p.path(".stopgate.yml"))
    return p.sh(
        "stopgate install && stopgate trust --yes" if has_config else "stopgate install --checks"
    )


def start(layout, files=None, config=None):
    """A project with its checks switched on, and an agent at the start of its first turn."""
    p = build(layout, files, config)
    switch_on(p)
    return p, p.agent()


def one_check(run, **keys):
    """A config with one check, whose id is `own`."""
    return f"checks:\n  - {json.dumps(dict(id='own', run=run, **keys))}\n"


def user_edits(p, path, old, new):
    assert old in p.read(path)
    p.write(path, p.read(path).replace(old, new))


def put_on_path(p, *programs):
    for program in programs:
        link(f"{p.home}/bin/{os.path.basename(program)}", program)


def link(name, target):
    os.makedirs(os.path.dirname(name), exist_ok=True)
    os.symlink(target, name)


def as_json(**fields):
    return json.dumps(fields, indent=2) + "\n"


def use_node(p):
    put_on_path(p, *map(shutil.which, ("node", "npm", "npx")))
    p.env.update(npm_config_offline="true", npm_config_update_notifier="false")


def link_packages(p, folder, *names):
    """Fills a node_modules with links into a store, as pnpm does."""
    modules = p.path(os.path.join(folder, "node_modules"))
    for name in names:
        link(f"{modules}/{name}", f"{TOOLS}/js/node_modules/{name}")
        with open(f"{modules}/{name}/package.json") as f:
            programs = json.load(f).get("bin", {})
        for program, script in (
            {name: programs} if isinstance(programs, str) else programs
        ).items():
            link(f"{modules}/.bin/{program}", os.path.normpath(f"../{name}/{script}"))


def make_venv(p, folder, *tools):
    """A .venv that holds these tools and is not on PATH. uv is on PATH, and works offline."""
    venv = os.path.normpath(p.path(f"{folder}/.venv"))
    put_on_path(p, f"{TOOLS}/py/bin/uv")
    p.write(
        f"{p.home}/.config/uv/uv.toml",
        f'offline = true\nno-index = true\nfind-links = ["{TOOLS}/wheels"]\n',
    )
    p.sh(shlex.join([f"{TOOLS}/py/bin/python", "-m", "venv", "--without-pip", venv]))
    unused = {
        "pip",
        "setuptools",
        "pkg_resources",
        "distutils",
        "_distutils_hack",
        "uv",
        "ruff",
        "black",
    }
    packages = [
        it
        for it in glob.glob(f"{TOOLS}/py/lib/*/site-packages/*")
        if os.path.basename(it).split("-")[0] not in unused - set(tools)
    ]
    paths = shlex.join(packages + glob.glob(f"{venv}/lib/*/site-packages"))
    p.sh(f"cp -al {paths} 2>/dev/null || cp -a {paths}")
    for tool in tools:
        source, program = f"{TOOLS}/py/bin/{tool}", f"{venv}/bin/{tool}"
        if tool == "ruff":
            os.symlink(source, program)
            continue
        # The launcher that pip and uv write when a path may hold a space.
        launcher = f"#!/bin/sh\n'''exec' \"{venv}/bin/python\" \"$0\" \"$@\"\n' '''\n"
        p.write(program, launcher + p.read(source).split("\n", 1)[1])
        os.chmod(program, 0o755)


def use_go(p):
    put_on_path(p, f"{TOOLS}/go/bin/go", f"{TOOLS}/go/bin/gofmt")
    p.env.update(GOCACHE=f"{TOOLS}/go-cache", GOPROXY="off", GOTOOLCHAIN="local", CGO_ENABLED="0")


def use_cargo(p, folder="."):
    cargo = shutil.which("cargo") or sys.exit("cargo is not on PATH")
    tools = (
        "cargo",
        "cargo-clippy",
        "cargo-fmt",
        "clippy-driver",
        "rustc",
        "rustdoc",
        "rustfmt",
        "rustup",
    )
    put_on_path(p, *(os.path.join(os.path.dirname(cargo), tool) for tool in tools))
    p.env.update(
        RUSTUP_HOME=os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")),
        RUSTUP_AUTO_INSTALL="0",
        CARGO_NET_OFFLINE="true",
    )
    if "RUSTUP_TOOLCHAIN" in os.environ:
        p.env["RUSTUP_TOOLCHAIN"] = os.environ["RUSTUP_TOOLCHAIN"]
    p.sh(f"cd {folder} && cargo generate-lockfile")


# A pnpm workspace. `app` imports `core` through a workspace link, and the root tsconfig checks no
# file itself.


def install_pnpm_workspace(p):
    use_node(p)
    put_on_path(p, f"{TOOLS}/js/node_modules/.bin/pnpm")
    link_packages(p, ".", "typescript", "eslint", "typescript-eslint", "prettier", "vitest")
    link_packages(p, "packages/core", "typescript", "vitest")
    link_packages(p, "packages/app", "typescript", "vitest")
    link(p.path("packages/app/node_modules/@shop/core"), "../../../core")


def ts_package(name, **fields):
    return as_json(
        name=name,
        version="1.0.0",
        type="module",
        scripts={"typecheck": "tsc --noEmit", "test": "vitest run"},
        devDependencies={"typescript": "5.9.3", "vitest": "4.1.12"},
        **fields,
    )


TS_CONFIG = """\
{
  "extends": "../../tsconfig.base.json",
  "compilerOptions": { "noEmit": true },
  "include": ["src"],
  "exclude": ["src/generated", "src/**/*.test.ts"]
}
"""

TYPESCRIPT = Layout(
    install=install_pnpm_workspace,
    files={
        ".gitignore": "node_modules/\ndist/\n*.tsbuildinfo\n",
        "README.md": "# Shop\n\nSells fruit.\n",
        "package.json": as_json(
            name="shop",
            private=True,
            type="module",
            scripts={
                "typecheck": "tsc -b",
                "lint": "eslint .",
                "format": "prettier --write .",
                "test": "vitest run",
            },
            devDependencies={
                "eslint": "10.17.0",
                "prettier": "3.10.2",
                "typescript": "5.9.3",
                "typescript-eslint": "8.77.0",
                "vitest": "4.1.12",
            },
        ),
        "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
        ".prettierrc": '{ "printWidth": 100 }\n',
        ".prettierignore": "**/generated/\n",
        "eslint.config.js": """\
import ts from "typescript-eslint";

export default [
  { ignores: ["**/generated/", "**/dist/"] },
  {
    files: ["**/*.ts"],
    languageOptions: { parser: ts.parser },
    rules: { "no-var": "error", eqeqeq: "error", "prefer-const": "warn" },
  },
];
""",
        "tsconfig.json": """\
{
  "files": [],
  "references": [{ "path": "packages/core" }, { "path": "packages/app" }]
}
""",
        "tsconfig.base.json": """\
{
  "compilerOptions": {
    "strict": true,
    "target": "es2020",
    "lib": ["es2020"],
    "types": [],
    "module": "esnext",
    "moduleResolution": "bundler",
    "skipLibCheck": true
  }
}
""",
        "packages/core/package.json": ts_package("@shop/core", exports="./src/index.ts"),
        "packages/core/tsconfig.json": TS_CONFIG,
        "packages/core/src/index.ts": 'export * from "./cart";\nexport * from "./money";\n',
        "packages/core/src/cart.ts": """\
export function total(prices: number[]): number {
  return prices.reduce((sum, price) => sum + price, 0);
}

export function discount(amount: number): number {
  return amount - 1;
}

export function shipping(weight: number): number {
  return weight * 2;
}
""",
        "packages/core/src/money.ts": """\
export function money(amount: number): string {
  return amount.toFixed(2);
}
""",
        "packages/core/src/legacy.ts": """\
export function orderCode(): string {
  var code = 7;
  return code;
}

export const PAGE_SIZE = 20;
""",
        "packages/core/src/untidy.ts": "export const   CURRENCY='EUR'\nexport const DIGITS = 2;\n",
        "packages/core/src/generated/api.ts": "export const VERSION = 1;\n",
        "packages/core/src/cart.test.ts": """\
import { expect, test } from "vitest";
import { discount, total } from "./cart";

test("known red discount", () => {
  expect(discount(100)).toBe(90);
});

const prices = [3, 4];
const sum = 7;

test("total adds the prices", () => {
  expect(total(prices)).toBe(sum);
});
""",
        "packages/app/package.json": ts_package(
            "@shop/app", dependencies={"@shop/core": "workspace:*"}
        ),
        "packages/app/tsconfig.json": TS_CONFIG,
        "packages/app/src/build.d.ts": "interface Build {\n  shop: string;\n}\n",
        "packages/app/src/banner.ts": """\
import { money } from "@shop/core";

export function banner(build: Build, lowest: number): string {
  const price = money(lowest);
  return `${build.shop}: from ${price}`;
}
""",
        "packages/app/src/checkout.ts": """\
import { shipping } from "@shop/core";

export function due(amount: number, weight: number): number {
  return amount + shipping(weight);
}
""",
        "packages/app/src/checkout.test.ts": """\
import { expect, test } from "vitest";
import { due } from "./checkout";

test("due includes shipping", () => {
  expect(due(10, 3)).toBe(16);
});
""",
    },
)


# A `src/` layout. Its editable install points at the project's own folder, wherever the tests are
# run from.


def install_editable(p):
    make_venv(p, ".", "ruff", "mypy", "pytest")
    p.sh("uv pip install --quiet --editable .")


PYTHON = Layout(
    install=install_editable,
    files={
        ".gitignore": ".venv/\n__pycache__/\n.mypy_cache/\n.pytest_cache/\n.ruff_cache/\n",
        "README.md": "# Shop\n\nSells fruit.\n",
        "Makefile": "check:\n\truff check .\n\truff format --check .\n\tmypy\n\tpytest\n",
        "pyproject.toml": """\
[project]
name = "shop"
version = "1.0.0"
requires-python = ">=3.11"

[build-system]
requires = ["uv_build>=0.13,<0.14"]
build-backend = "uv_build"

[tool.ruff]
extend-exclude = ["src/shop/generated"]
lint.select = ["E4", "E7", "F", "B"]
format.quote-style = "double"

[tool.mypy]
files = ["src"]
exclude = ["src/shop/generated/"]

[tool.pytest.ini_options]
testpaths = ["tests"]
""",
        "src/shop/__init__.py": "",
        "src/shop/cart.py": """\
def total(prices: list[int]) -> int:
    return sum(prices)


def discount(amount: int) -> int:
    return amount - 1
""",
        "src/shop/money.py": """\
from dataclasses import dataclass


@dataclass
class Price:
    cents: int


def money(price: Price) -> str:
    return f"{price.cents / 100:.2f}"
""",
        "src/shop/web/__init__.py": "",
        "src/shop/web/banner.py": """\
from shop.money import Price, money


def banner(lowest: Price) -> str:
    text = money(lowest)
    return f"From {text}"
""",
        "src/shop/legacy.py": """\
def order_code() -> str:
    unused = 1
    return 7


PAGE_SIZE = 20
""",
        "src/shop/untidy.py": "CURRENCY   =   'EUR'\nDIGITS = 2\n",
        "src/shop/generated/api.py": "VERSION = 1\n",
        "tests/conftest.py": (
            "import pytest\n\n\n@pytest.fixture\ndef prices():\n    return [3, 4]\n"
        ),
        "tests/test_cart.py": """\
from shop.cart import discount, total


def test_known_red_discount():
    assert discount(100) == 90


def test_total_adds_the_prices(prices):
    assert total(prices) == 7
""",
    },
)


# A Go module. `app` imports `core`. It has no old type error, since Go checks nothing behind one.

GO = Layout(
    install=use_go,
    files={
        "README.md": "# Shop\n\nSells fruit.\n",
        "go.mod": "module example.invalid/shop\n\ngo 1.22\n",
        "core/cart.go": """\
package core

func Total(prices []int) int {
	sum := 0
	for _, price := range prices {
		sum += price
	}
	return sum
}

func Discount(amount int) int {
	return amount - 1
}

func Shipping(weight int) int {
	return weight * 2
}
""",
        "core/money.go": """\
package core

import "fmt"

type Price struct {
	Cents int
}

func Money(price Price) string {
	return fmt.Sprint(euros(price.Cents))
}
""",
        "core/units.go": "package core\n\nfunc euros(cents int) int {\n\treturn cents / 100\n}\n",
        "core/legacy.go": """\
package core

func OrderCode(code int) int {
	code = code
	return code
}

const PageSize = 20
""",
        "core/untidy.go": 'package core\n\nconst   Currency="EUR"\nconst Digits = 2\n',
        "core/cart_test.go": """\
package core

import "testing"

func TestKnownRedDiscount(t *testing.T) {
	if got := Discount(100); got != 90 {
		t.Errorf("discount is %d", got)
	}
}

func TestTotalAddsThePrices(t *testing.T) {
	if got := Total([]int{3, 4}); got != 7 {
		t.Errorf("total is %d", got)
	}
}
""",
        "app/banner.go": """\
package app

import "example.invalid/shop/core"

func Banner(lowest core.Price) string {
	text := core.Money(lowest)
	return "From " + text
}

func Due(amount, weight int) int {
	return amount + core.Shipping(weight)
}
""",
        "app/banner_test.go": """\
package app

import "testing"

func TestDueIncludesShipping(t *testing.T) {
	if got := Due(10, 3); got != 16 {
		t.Errorf("due is %d", got)
	}
}
""",
    },
)


# A cargo workspace. `app` depends on `core`. It has no old type error, since rustc checks nothing
# behind one.


def crate(name, dependencies=""):
    return f"""\
[package]
name = "{name}"
version = "1.0.0"
edition = "2021"

[dependencies]
{dependencies}
[lints]
workspace = true
"""


RUST = Layout(
    install=use_cargo,
    files={
        ".gitignore": "target/\n",
        "README.md": "# Shop\n\nSells fruit.\n",
        "Cargo.toml": """\
[workspace]
members = ["crates/*"]
resolver = "2"

[workspace.lints.clippy]
unwrap_used = "deny"
""",
        "crates/core/Cargo.toml": crate("shop-core"),
        "crates/core/src/lib.rs": (
            'pub mod cart;\npub mod money;\npub mod untidy;\n\npub const NAME: &str = "shop";\n'
        ),
        "crates/core/src/cart.rs": """\
pub fn total(prices: &[u32]) -> u32 {
    prices.iter().sum()
}

pub fn discount(amount: u32) -> u32 {
    amount - 1
}

pub fn shipping(weight: u32) -> u32 {
    weight * 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_red_discount() {
        assert_eq!(discount(100), 90);
    }

    #[test]
    fn total_adds_the_prices() {
        assert_eq!(total(&[3, 4]), 7);
    }
}
""",
        "crates/core/src/money.rs": """\
pub struct Price {
    pub cents: u32,
}

pub fn money(price: &Price) -> String {
    format!("{} EUR", price.cents / 100)
}
""",
        "crates/core/src/untidy.rs": (
            'pub const   CURRENCY:&str="EUR";\npub const DIGITS: u32 = 2;\n'
        ),
        "crates/core/tests/shipping.rs": """\
#[test]
fn shipping_grows_with_weight() {
    assert_eq!(shop_core::cart::shipping(3), 6);
}
""",
        "crates/app/Cargo.toml": crate("shop-app", 'shop-core = { path = "../core" }\n'),
        "crates/app/src/lib.rs": "pub mod banner;\npub mod legacy;\n",
        "crates/app/src/banner.rs": """\
use shop_core::money::{money, Price};

pub fn banner(lowest: &Price) -> String {
    let text = money(lowest);
    format!("From {text}")
}
""",
        "crates/app/src/legacy.rs": """\
pub fn order_code(text: &str) -> u32 {
    text.parse().unwrap()
}

pub const PAGE_SIZE: u32 = 20;
""",
    },
)
