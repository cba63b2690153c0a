"""Real tools beside the user's data and services, and baselines that have to be true.

CI runs this file with namespaces, as an ordinary user, and without namespaces.
"""

import contextlib
import os
import socket
import sqlite3
import threading

import pytest
from driver import does_not_block, is_silent, tells
from projects import Layout, as_json, link_packages, make_venv, start, use_node
from verdicts import blocks_at, blocks_test, contents, findings, is_unchanged

IGNORED = ".venv/\nnode_modules/\n__pycache__/\n*.db\n.next/\n"
STOCK = "EDITION = 'old'\n\n\ndef count(crates):\n    return crates * 12\n"
BREAK = ("stock.py", "* 12", "* 10")
HARMLESS = ("stock.py", "'old'", "'new'")
COUNTS = "assert count(2) == 24"


def python_test(name, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    return f"import socket, sqlite3\n\nfrom stock import *\n\n\ndef test_{name}():\n{body}"


def python(files, tool="pytest"):
    settings = {"pytest": "pytest.ini", "mypy": "mypy.ini", "ruff": "ruff.toml"}[tool]
    text = "" if tool == "ruff" else f"[{tool}]\n"
    files = {".gitignore": IGNORED, settings: text, "stock.py": STOCK, **files}
    return start(Layout(files, lambda p: make_venv(p, ".", tool)))


def node(tool, files):
    def install(p):
        use_node(p)
        link_packages(p, ".", tool)

    manifest = as_json(name="depot", devDependencies={tool: "*"})
    return start(Layout({".gitignore": IGNORED, "package.json": manifest, **files}, install))


@contextlib.contextmanager
def database():
    """Yields a line of a test that tells a server the code's edition, and what the server heard."""
    heard = []

    def listen():
        with contextlib.suppress(OSError):
            while True:
                with server.accept()[0] as peer:
                    heard.append(peer.recv(16).decode())

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=listen, daemon=True).start()
        connect = f"db = socket.create_connection({server.getsockname()})"
        yield f"{connect}; db.send(EDITION.encode()); db.recv(1)", heard


def test_a_test_that_needs_a_service_is_reported_once_and_others_still_block():
    with database() as (query, heard):
        tests = {"test_db.py": python_test("db", query), "test_it.py": python_test("it", COUNTS)}
        _, a = python(tests)
        tells(a.play(("edit", *HARMLESS)), "stopgate trust --direct pytest")
        a.prompt()
        is_silent(a.play(("edit", "stock.py", "'new'", "'newer'")))
        a.prompt()
        blocks_test(a.play(("edit", *BREAK)), "test_it")
    assert heard == []


def test_a_direct_test_blocks_by_its_last_run_and_old_code_stays_away():
    with database() as (query, heard):
        p, a = python({"test_db.py": python_test("db", query, COUNTS)})
        p.sh("stopgate trust --yes --direct pytest; stopgate doctor --run")
        assert heard.pop() == "old"
        blocks_test(a.play(("edit", *HARMLESS), ("edit", *BREAK)), "test_db")
        assert set(heard) == {"new"}


def test_a_direct_approval_that_a_changed_command_has_ended_is_reported():
    with database() as (query, heard):
        p, a = python({"test_db.py": python_test("db", query)})
        tells(a.play(("edit", *HARMLESS)), "stopgate trust --direct pytest")
        p.sh("stopgate trust --yes --direct pytest")
        p.write(".stopgate.yml", "checks: [{id: pytest, args: [-q]}]\n")
        a.prompt()
        tells(a.play(("edit", *BREAK)), "its command has changed")
        assert "its command has changed" in p.run("stopgate doctor").stdout
    assert heard == []


def test_a_direct_test_is_not_blamed_when_its_service_is_down():
    with socket.create_server(("127.0.0.1", 0)) as server:
        query = f"socket.create_connection({server.getsockname()})"
        p, a = python({"test_db.py": python_test("db", query)})
        p.sh("stopgate trust --yes --direct pytest; stopgate doctor --run")
    tells(a.play(("edit", *HARMLESS)), "service")


@pytest.mark.parametrize(
    "users_step, edit",
    [
        ("sleep 0.1; touch new.db; sleep 0.1", HARMLESS),
        ("true", ("stock.py", "def ", "# Note\ndef ")),
    ],
    ids=["ignored-file", "comment"],
)
def test_a_direct_test_is_not_blamed_for_what_changed_since_its_last_run(users_step, edit):
    with database() as (query, _):
        test = python_test("db", query, "assert open('../data').read() == 'one'")
        p, a = python({"test_db.py": test})
        p.write("../data", "one")
        p.sh("stopgate trust --yes --direct pytest; stopgate doctor --run")
        p.write("../data", "two")
        p.sh(users_step)
        a.prompt()
        tells(a.play(("edit", *edit)), "test_db")


def test_blocks_a_crash_at_import_although_every_test_needs_a_service():
    with database() as (query, _):
        _, a = python({"conftest.py": "import stock\n", "test_db.py": python_test("db", query)})
        blocks_test(a.play(("edit", "stock.py", "'old'", "int('old')")), "ValueError")


def test_a_red_test_stays_old_under_a_new_name():
    red = python_test("red", "assert count(1) == 0, tmp_path").replace("red()", "red(tmp_path)")
    _, a = python({"test_it.py": red})
    is_silent(a.play(("edit", "test_it.py", "test_red", "test_redder")))


def test_tests_may_serve_themselves_and_empty_a_database_that_stays_full():
    serve = "own = socket.create_server(('', 0)); socket.create_connection(own.getsockname())"
    empty = "sqlite3.connect('dev.db').executescript('delete from crate')"
    p, a = python({"test_it.py": python_test("it", serve, empty, COUNTS)})
    sqlite3.connect(p.path("dev.db")).executescript("create table crate as select 1")
    a.edit(*BREAK)
    before = contents(p)
    blocks_test(a.stop(), "test_it")
    is_unchanged(p, before)


def test_a_compiler_leaves_no_cache_in_the_project():
    p, a = python({}, "mypy")
    a.write("order.py", "size: int = 'large'\n")
    before = contents(p)
    blocks_at(p, a.stop(), "order.py", "large")
    is_unchanged(p, before)


def test_a_source_folder_may_be_called_target():
    p, a = python({}, "ruff")
    a.write("target/aim.py", "import os\n")
    blocks_at(p, a.stop(), "target/aim.py", "import os")


def test_an_old_diagnostic_stays_old_under_a_new_name():
    _, a = python({"order.py": "def place():\n    spare = 1\n"}, "ruff")
    is_silent(a.play(("edit", "order.py", "spare", "unused")))


TABLE = """\
import uuid

import pytest

from stock import count


@pytest.mark.parametrize("row", [(1, 12), (2, 0)])
def test_table(row):
    assert row[0] * 12 == row[1]


@pytest.mark.parametrize("order", [str(uuid.uuid4())])
def test_random(order):
    assert count(1) == 12
"""


def test_a_renumbered_red_row_is_old_and_a_random_id_hides_no_regression():
    _, a = python({"test_table.py": TABLE})
    is_silent(a.play(("edit", "test_table.py", "[(1, 12)", "[(0, 0), (1, 12)")))
    a.prompt()
    blocks_test(a.play(("edit", *BREAK)), "test_random")


def test_an_inherited_test_belongs_to_the_class_that_runs_it():
    files = {
        "base.py": "from stock import *\n\n\nclass Base:\n    def test_base(self):\n"
        f"        {COUNTS}\n",
        "test_own.py": "from base import Base\n\n\nclass TestOwn(Base):\n    pass\n",
    }
    _, a = python(files)
    blocks_test(a.play(("edit", *BREAK)), "test_base")


RED_SUITE = 'test("known red", () => expect(1).toBe(2));\ntest("fine", () => {});\n'


@pytest.mark.parametrize(
    "tool, head, fault",
    [
        ("vitest", 'import { expect, test } from "vitest";\n', 'Promise.reject(Error("late"));'),
        ("jest", "", 'afterAll(() => { throw Error("late"); });'),
    ],
    ids=["vitest", "jest"],
)
def test_a_red_test_hides_no_failure_outside_the_tests(tool, head, fault):
    _, a = node(tool, {"a.test.js": head + RED_SUITE})
    reply = a.play(("edit", "a.test.js", 'test("fine"', f'{fault}\ntest("fine"'))
    blocks_test(reply, "late")


def test_faults_that_eslint_has_on_record_are_not_blamed_with_a_new_one():
    files = {
        "eslint.config.mjs": 'export default [{ rules: { "no-var": "error" } }];\n',
        "eslint-suppressions.json": as_json(**{"a.js": {"no-var": {"count": 1}}}),
        "a.js": "var one;\nlet two;\n",
    }
    _, a = node("eslint", files)
    assert findings(a.play(("edit", "a.js", "let", "var"))) == [("a.js", 2)]


def test_an_error_in_a_stale_generated_file_only_warns():
    options = {"types": [], "lib": ["es5"], "module": "preserve"}
    config = as_json(compilerOptions=options, include=["*.ts", ".next/*.ts"])
    p, a = node("typescript", {"tsconfig.json": config, "page.ts": "export const page = 1;\n"})
    p.write(".next/routes.ts", 'export { page } from "../page";\n')
    os.utime(p.path(".next/routes.ts"), (0, 0))
    reply = a.play("git mv page.ts home.ts")
    does_not_block(reply)
    tells(reply, ".next/routes.ts:1", "git ignores")
