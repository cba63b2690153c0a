roles: [test]
ecosystem: python
commands: [unittest]
extensions: [py]
selects: [-k=, -s=, -p=]
drops: [-f, --failfast, -q, --quiet, -v, --verbose]
reports: --verbose
format: unittest
nothing: NO TESTS RAN
sample:
  command: "python -m unittest --verbose"
  exit: 1
  stderr: |2
    test_adds (test_cart.CartTest.test_adds) ... FAIL

    ======================================================================
    FAIL: test_adds (test_cart.CartTest.test_adds)
    ----------------------------------------------------------------------
    Traceback (most recent call last):
      File "/shop/test_cart.py", line 6, in test_adds
        self.assertEqual(1 + 1, 3)
    AssertionError: 2 != 3

    ----------------------------------------------------------------------
    Ran 1 test in 0.001s

    FAILED (failures=1)
  finds: ["CartTest::test_adds"]
