"""Plays docs/getting-started.md, and holds each output on that page to the real one."""

import re
import socket
from pathlib import Path

from driver import is_silent
from projects import Layout, as_json, build, link_packages, use_node

SOURCE = Path(__file__).parents[2]
PAGE = (SOURCE / "docs/getting-started.md").read_text()


def install(p):
    use_node(p)
    link_packages(p, ".", "typescript")


def shop(database_port):
    files = {
        ".gitignore": "node_modules/\n",
        "package.json": as_json(
            name="shop",
            scripts={"typecheck": "tsc --noEmit", "test": "node --test"},
            devDependencies={"typescript": "*"},
        ),
        "tsconfig.json": as_json(compilerOptions={"strict": True, "lib": ["es5"]}, include=["src"]),
        "src/cart.ts": "export const total = (price: number) => price;\n",
        "src/checkout.ts": 'import { total } from "./cart";\n\nexport const due = total(5);\n',
        "src/legacy.ts": "export const version: string = 1;\n",
        "db/orders.js": (
            "exports.ping = (done) =>\n"
            f'  require("net").connect({database_port}, "127.0.0.1", done)\n'
            '    .on("error", done).on("connect", function () { this.destroy(); });\n'
        ),
    }
    return Layout(files, install, name="shop")


def blocks(language, page=PAGE):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page)


def steady(text):
    """Takes out what differs between machines and runs: times, ids and the way of isolating."""
    text = re.sub(r"an overlay, with a network of its own|a copy, confined by .*", "WAY", text)
    text = re.sub(r"[\d.]+ m?s\b|\d{4}-\d\d-\d\d \d\d:\d\d\S*|\b[0-9a-f]{8,}\b", "N", text)
    return re.sub(" +", " ", text).strip()


class Reader:
    """Follows the page: each call takes its next block."""

    def __init__(self, p):
        self.p, self.left = p, blocks("console")
        self.messages = blocks("text")

    def types_next_command(self):
        command, shown = self.left.pop(0).removeprefix("$ ").split("\n", 1)
        printed = self.p.run(f"{command} 2>&1", timeout=600).stdout
        assert steady(printed.replace(self.p.home, "~")) == steady(shown), f"\n{printed}"

    def sees(self, reply):
        assert steady(reply.text) == steady(self.messages.pop(0)), f"\n{reply.text}"


def test_the_guide_shows_what_really_happens():
    with socket.create_server(("127.0.0.1", 0), backlog=16) as database:
        p = build(shop(database.getsockname()[1]))
        reader, agent = Reader(p), p.agent()
        reader.types_next_command()
        reader.types_next_command()

        agent.edit("src/cart.ts", "number) => price", "number, count: number) => price * count")
        reply = agent.stop()
        reader.sees(reply)
        assert blocks("text", (SOURCE / "README.md").read_text())[0] in reply.text
        reader.types_next_command()
        reader.sees(agent.stop("The callers are for the next step."))
        reader.types_next_command()
        reader.types_next_command()

        agent.prompt()
        agent.edit("src/checkout.ts", "(5)", "(5, 1)")
        is_silent(agent.stop())

        p.write(
            "db/orders.test.js",
            'require("node:test").test("connects", (_, done) => {\n'
            '  require("./orders").ping(done);\n});\n',
        )
        agent.prompt()
        agent.edit("db/orders.js", "exports.ping", "module.exports.ping")
        reader.sees(agent.stop())
        reader.types_next_command()

        p.write(".stopgate.yml", blocks("yaml")[0])
        while reader.left:
            reader.types_next_command()
        assert not reader.messages
