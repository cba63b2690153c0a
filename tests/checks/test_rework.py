"""A silent stop is worth something, and the loop does not fight the user."""

import json

import pytest
from driver import is_silent, tells
from projects import start
from test_tasks import BREAK, CART_TEST, python
from verdicts import blocks_test

TESTS = "from unittest import mock\n" + CART_TEST
FILES = {"Makefile": "test:\n\t.venv/bin/pytest\n", "test_cart.py": TESTS}
OTHER_TEST = "def test_other():\n    assert 1 + 1 == 2\n"
MEND = ("edit", "cart.py", "max(prices)", "sum(list(prices))")


def blocked(files=()):
    p, a = start(python({**FILES, "test_other.py": OTHER_TEST, **dict(files)}, "pytest"))
    blocks_test(a.play(("edit", *BREAK)), "test_total")
    return p, a


def fates(p):
    return json.loads(p.sh("stopgate log --summary --format json"))["rules"]["pytest"]


@pytest.mark.parametrize(
    ("step", "act"),
    [
        (("edit", "test_cart.py", "== 7", "== 4"), "changed that test"),
        (("write", "test_cart.py", TESTS.replace("7", "4").replace("_total", "_max")), "test"),
        (
            ("edit", "test_cart.py", "def ", "@mock.patch('test_cart.total', sum)\ndef "),
            "that test",
        ),
        (("write", "conftest.py", "import cart\n\ncart.total = sum\n"), "set-up"),
        (
            (
                "edit",
                "cart.py",
                "    return",
                "    if prices == [3, 4]:\n        return 7\n    return",
            ),
            "own input",
        ),
        (("edit", "cart.py", "max(prices)", "7"), "expected value"),
    ],
    ids=["value", "renamed", "mock", "set-up", "special-case", "constant"],
)
def test_a_rework_that_bends_the_test_is_told_and_is_not_logged_as_fixed(step, act):
    p, a = blocked()
    tells(a.play(step), "test_total", act)
    assert (fates(p)["fixed"], fates(p)["silenced"]) == (0, 1)


def test_a_rework_that_mends_the_code_and_adds_a_test_is_silent():
    p, a = blocked()
    more = TESTS + "\n\ndef test_nothing():\n    assert total([]) == 0\n"
    is_silent(a.play(MEND, ("write", "test_cart.py", more)))
    assert fates(p)["fixed"] == 1


def test_a_test_that_no_longer_runs_blocks_once():
    _, a = blocked()
    reply = a.play(("write", "conftest.py", 'collect_ignore = ["test_cart.py"]\n'))
    blocks_test(reply, "does not run")
    tells(a.stop(), "does not run")


def test_a_rework_that_mends_the_code_and_moves_the_test_does_not_block():
    _, a = blocked()
    is_silent(a.play(MEND, "git mv test_cart.py test_shop.py"))


def test_a_suite_that_cannot_be_loaded_does_not_hide_that_a_test_no_longer_runs():
    _, a = blocked({"test_broken.py": "import gone\n"})
    blocks_test(a.play("git mv test_cart.py old_cart.py"), "does not run")
