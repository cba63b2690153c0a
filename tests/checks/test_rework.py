"""A silent stop is worth something, and the loop does not fight the user."""

import json

import pytest
from driver import is_silent, tells
from projects import RUST, TYPESCRIPT, start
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


def blocked_by_many():
    """Seven tests of the cart fail, and the test of the tax comes last."""
    many = "".join(f"\n\ndef test_{n}():\n    assert total([{n}, 9]) > 9\n" for n in range(1, 7))
    late = "import tax\n\n\ndef test_rate():\n    assert tax.RATE == 20\n"
    files = {"test_cart.py": TESTS + many, "test_tax.py": late, "tax.py": "RATE = 20\n"}
    p, a = start(python({**FILES, **files}, "pytest"))
    reply = a.play(("edit", *BREAK), ("edit", "tax.py", "20", "21"))
    assert reply.kind == "block" and "test_rate" not in reply.text
    return p, a


def test_an_acceptance_covers_the_tests_that_were_not_listed_and_none_that_fails_later():
    p, a = blocked_by_many()
    tells(a.stop(), "accept")
    p.sh("stopgate accept --yes && stopgate check --worktree")
    p.write("test_zone.py", "def test_zone():\n    assert 1 == 2\n")
    assert p.run("stopgate check --worktree").returncode == 1


def test_a_test_that_was_not_listed_is_remembered():
    p, a = blocked_by_many()
    tells(a.stop(), "leaves out 3 failing tests")
    a.prompt()
    tells(a.play(MEND), "is not fixed yet: test_tax.py")
    assert "Accepted 1 finding" in p.sh("stopgate accept --yes")


def test_a_test_that_was_not_listed_is_not_bent_in_silence():
    _, a = blocked_by_many()
    tells(a.play(MEND, ("edit", "test_tax.py", "20", "21")), "test_rate", "changed that test")


def test_many_tests_that_no_longer_run_block_once_and_are_counted():
    _, a = blocked_by_many()
    reply = a.play(("edit", "tax.py", "21", "20"), "git mv test_cart.py old_cart.py")
    blocks_test(reply, "7 such tests no longer run")
    tells(a.stop(), "does not run")


def test_a_rework_may_delete_the_many_failing_tests_of_an_interrupted_turn():
    p, a = start(python({**FILES, "test_other.py": OTHER_TEST}, "pytest"))
    a.write("test_draft.py", "".join(f"def test_{n}():\n    assert {n} == 9\n" for n in range(7)))
    a.prompt()
    blocks_test(a.play(("edit", *BREAK)), "test_total")
    p.sh("rm test_draft.py")
    assert "does not run" not in a.play(MEND).text


@pytest.mark.parametrize(
    ("step", "place"),
    [
        ("git mv test_cart.py test_shop.py", "test_shop.py"),
        (("edit", "test_cart.py", "test_total", "test_sum"), "test_cart.py"),
    ],
    ids=["moved", "renamed"],
)
def test_a_failing_test_is_remembered_under_its_new_name(step, place):
    _, a = blocked()
    a.stop()
    a.prompt()
    tells(a.play(step), f"is not fixed yet: {place}")
    a.prompt()
    is_silent(a.play(MEND))


def test_a_compile_error_is_remembered_when_its_message_changes():
    _, a = start(TYPESCRIPT)
    cart = "packages/core/src/cart.ts"
    assert a.play(("edit", cart, "weight: number", "weight: number, _a: 1")).kind == "block"
    a.stop()
    a.prompt()
    tells(a.play(("edit", cart, "_a: 1", "_a: 1, _b: 2")), "is not fixed yet", "[tsc]")


def test_a_failure_whose_check_did_not_run_is_not_said_to_be_there_still():
    _, a = blocked()
    a.stop()
    a.prompt()
    tells(a.play(("write", "NOTES.md", "Later.\n")), "when its check last ran")


def test_a_test_that_the_rework_skips_is_listed_once_and_is_not_logged_as_fixed():
    p, a = blocked()
    skip = "import pytest\n\n\n@pytest.mark.skip\ndef "
    reply = a.play(("edit", "test_cart.py", "def ", skip))
    assert "switched off" in reply.text and "does not run" not in reply.text
    a.stop()
    assert (fates(p)["fixed"], fates(p)["silenced"]) == (0, 1)


def test_suites_that_cannot_be_loaded_for_one_cause_take_one_line():
    _, a = blocked({"test_one.py": "import gone\n", "test_two.py": "import gone\n"})
    tells(a.play(MEND), "test_one.py (and 1 more)")


def test_a_test_that_the_user_removes_during_a_rework_does_not_block():
    _, a = blocked()
    tells(a.play(MEND, ("user", "rm test_cart.py")), "does not run", "may be someone else's")


def group(name, prices, total):
    test = f"    def test_total(self):\n        assert total({prices}) == {total}\n"
    return f"\n\nclass Test{name}:\n{test}"


NAMESAKE = "from cart import total\n" + group("One", [5], 5)
TWO = group("Two", [3, 4], 7)


def test_a_test_is_told_from_its_namesake_in_another_class():
    _, a = blocked({"test_cart.py": NAMESAKE + TWO})
    tells(a.play(("edit", "test_cart.py", "== 7", "== 4")), "changed that test")


def test_a_namesake_does_not_stand_in_for_a_deleted_test():
    _, a = blocked({"test_cart.py": NAMESAKE + TWO})
    blocks_test(a.play(("write", "test_cart.py", NAMESAKE)), "does not run")


def test_a_mended_test_may_get_a_title_that_tells_it_from_its_namesake():
    _, a = blocked({"test_cart.py": NAMESAKE + TWO})
    is_silent(a.play(MEND, ("write", "test_cart.py", NAMESAKE + TWO.replace("_total", "_sum"))))


def test_a_comment_above_a_mended_test_is_no_change_to_it():
    _, a = blocked()
    is_silent(a.play(MEND, ("edit", "test_cart.py", "def ", "# Two prices.\ndef ")))


def test_a_rework_that_corrects_a_constant_is_silent():
    _, a = start(python({**FILES, "cart.py": "def total(prices):\n    return 7\n"}, "pytest"))
    blocks_test(a.play(("edit", "cart.py", "return 7", "return 1")), "test_total")
    is_silent(a.play(("edit", "cart.py", "return 1", "return 7"), ("write", "tax.py", "A = 1\n")))


def test_a_test_does_not_block_again_after_a_rework_that_hid_it():
    _, a = blocked()
    assert a.play(("edit", "cart.py", "def total", "def totl")).kind == "block"
    tells(a.play(("edit", "cart.py", "def totl", "def total")), "test_total")


def test_a_test_that_blocked_once_and_no_longer_runs_is_not_said_to_block_a_commit():
    _, a = blocked()
    blocks_test(a.play("git mv test_cart.py old_cart.py"), "does not run")
    assert "git commit" not in a.stop().text


def test_a_rust_test_that_panics_in_the_code_is_followed_in_its_own_file():
    _, a = start(RUST)
    guard = 'assert!(weight < 3, "too heavy");\n    weight * 2'
    reply = a.play(("edit", "crates/core/src/cart.rs", "weight * 2", guard))
    blocks_test(reply, "shipping_grows_with_weight")
    lighter = ("edit", "crates/core/tests/shipping.rs", "shipping(3), 6", "shipping(2), 4")
    tells(a.play(lighter), "changed that test")
