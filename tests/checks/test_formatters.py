"""Random edits, with a real formatter run over them: the file before the turn is as it was.

A module is a list of functions. The agent edits some, a formatter lays the file out anew, and the
user may edit another function in between. Undoing `stopgate diff` must then give the module with
the user's edit and none of the agent's. FORMATTER_SEEDS sets how many turns each formatter gets.
"""

import os
import random
import re
from dataclasses import dataclass

import pytest
from projects import TOOLS, Layout, build, put_on_path, use_cargo, use_go, use_node

SEEDS = int(os.environ.get("FORMATTER_SEEDS", "6"))


@dataclass(frozen=True)
class Language:
    file: str
    head: str
    function: str
    statements: tuple[str, ...]


SCRIPT = Language(
    "shop.ts",
    "",
    "export function %(name)s(a: number) {\n%(body)s\n}\n",
    (
        "  const %(name)s = call(%(list)s)",
        "  const %(name)s = [%(list)s].map(x => x * .50)",
        "  const %(name)s = { one: [%(list)s], 'two': { three: a } };",
        "  if (a) { throw new Error(join(%(list)s)) }",
        "  const %(name)s = a > 1 ? first(%(list)s) : second(%(list)s);",
        "  const %(name)s = items.filter(x => x.has(%(list)s)).map(x => x.id).join('');",
        "  type %(name)s = %(union)s;",
        "  const %(name)s = call(\n%(rows)s\n  );",
    ),
)
PYTHON = Language(
    "shop.py",
    "",
    "def %(name)s(a):\n%(body)s\n",
    (
        "    %(name)s = call(%(list)s)",
        "    %(name)s = {'one': [%(list)s], 'two': a}",
        "    %(name)s = first(%(list)s) if a else second(%(list)s)",
        "    assert check(%(list)s), 'the check has to hold'",
        "    %(name)s = [x for x in (%(list)s, a) if x]",
        "    %(name)s = call(\n%(rows)s\n    )",
    ),
)
RUST = Language(
    "shop.rs",
    "",
    "fn %(name)s(a: u32) {\n%(body)s\n}\n",
    (
        "    let %(name)s = call(%(list)s);",
        "    let %(name)s = Order { one: [%(list)s], two: a };",
        "    let %(name)s = items.iter().map(|x| x.price(%(list)s) + a).count();",
        "    let %(name)s = match a { 0 => first(%(list)s), _ => { second(a) } };",
        "    if a > 1 { report(%(list)s); }",
        "    let %(name)s = call(\n%(rows)s\n    );",
    ),
)
GO = Language(
    "shop.go",
    "package shop\n\n",
    "func %(name)s(a int) {\n%(body)s\n}\n",
    (
        "\t%(name)s:=call(%(list)s);",
        "\tif (a>1) { report(%(list)s); report(a) }",
        '\t%(name)s := Order{\nOne: call(%(list)s),\nSecond: "two",\n}',
        "\tfor range a { go func() { report(%(list)s) }() }",
        "\t%(name)s := call(\n%(rows)s\n\t)",
    ),
)
FORMATTERS = {
    "prettier": (SCRIPT, f"{TOOLS}/js/node_modules/.bin/prettier --write"),
    "biome": (SCRIPT, f"{TOOLS}/js/node_modules/.bin/biome format --write"),
    "ruff": (PYTHON, "ruff format --no-cache"),
    "rustfmt": (RUST, "rustfmt --edition 2021"),
    "gofmt": (GO, "gofmt -w"),
}


def install(p):
    use_node(p)
    use_go(p)
    put_on_path(p, f"{TOOLS}/py/bin/ruff")
    use_cargo(p)


class Module:
    """Every name and every text in it has a number of its own."""

    def __init__(self, p, language, seed):
        self.p, self.language, self.random, self.count = p, language, random.Random(seed), 0

    def fresh(self, start):
        self.count += 1
        return f"{start}{self.count}n"

    def statement(self):
        texts = [f'"{self.fresh("some text ")}"' for _ in range(self.random.choice([1, 2, 5, 8]))]
        return self.random.choice(self.language.statements) % {
            "name": self.fresh("value"),
            "list": ", ".join(texts),
            "union": " | ".join(texts),
            "rows": "\n".join(f"        {text}," for text in texts),
        }

    def function(self, name):
        body = "\n".join(self.statement() for _ in range(3))
        return self.language.function % {"name": name, "body": body}

    def edited(self, name):
        """The file's text with one edit in the function `name`."""
        lines = self.p.read(self.language.file).split("\n")
        start = next(at for at, line in enumerate(lines) if f" {name}(" in line)
        body = range(start + 1, len(lines))
        end = next((at for at in body if re.match(r"\w", lines[at])), len(lines))
        texts = [at for at in range(start, end) if "some text" in lines[at]]
        rows = [at for at in texts if re.fullmatch(r'\s*"[^"]*",', lines[at])]
        at = self.random.choice(texts)
        match self.random.choice(["add", "function", "longer", "shorter", "remove"]):
            case "function":
                lines.insert(start, self.function(self.fresh("added")))
            case "longer":
                lines[at] = lines[at].replace("some text", "some text" + " that goes on" * 3, 1)
            case "shorter":
                lines[at] = lines[at].replace("some text", self.fresh("t"))
            case "remove" if len(rows) > 2:
                del lines[self.random.choice(rows)]
            case _:
                lines.insert(start + 1, self.statement())
        return "\n".join(lines)


def tokens(text):
    return re.findall(r"\w+", text)


def split_at(text, name):
    """The text above the function `name`, and the rest."""
    at = re.search(rf"(?m)^.* {name}\(", text).start()
    return text[:at], text[at:]


@pytest.mark.parametrize("with_user", [False, True], ids=["alone", "with-user"])
@pytest.mark.parametrize("formatter", FORMATTERS)
def test_undoing_the_diff_gives_the_file_without_the_turn(formatter, with_user):
    language, command = FORMATTERS[formatter]
    cargo = {"Cargo.toml": '[package]\nname = "shop"\n[lib]\npath = "shop.rs"\n'}
    p = build(Layout(cargo, install))
    file, reformat = language.file, f"{command} {language.file}"
    for seed in range(SEEDS):
        module = Module(p, language, seed)
        names = ["opening", "closing", "border", "users"]
        p.write(file, language.head + "\n".join(map(module.function, names)))
        p.sh(f"{reformat}; git add -A; git commit -qm {seed}")
        untouched, _ = split_at(p.read(file), "border")

        a = p.agent()
        for _ in range(3):
            a.write(file, module.edited(module.random.choice(names[:2])))
            if with_user:
                p.write(file, module.edited("users"))
            assert a.bash(reformat), p.read(file)
        _, users = split_at(p.read(file), "border")

        patch = p.sh(f"stopgate diff --transcript {a.transcript} | tee ../patch")
        p.sh("git apply --reverse ../patch")
        assert tokens(p.read(file)) == tokens(untouched + users), (seed, patch)
        assert p.run(reformat).returncode == 0, (seed, patch)
        assert p.read(file) == untouched + users, (seed, patch)
