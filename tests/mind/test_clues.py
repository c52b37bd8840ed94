import pytest

from duckwalk.messages import Breadcrumb
from duckwalk_mind.language.clues import read_clues


@pytest.mark.parametrize(
    ("error", "headline", "test"),
    [
        (
            "E   assert 2 == 0\nFAILED tests/unit/test_a.py::test_b - assert 2 == 0\n1 failed",
            "FAILED test_a.py::test_b - assert 2 == 0",
            "test_b",
        ),
        ('Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3', "KeyError: 3", ""),
        (
            "--- FAIL: TestEvict (0.00s)\n    a_test.go:41: got 3, want 2\nFAIL",
            "a_test.go:41: got 3, want 2",
            "TestEvict",
        ),
        ("error[E0502]: cannot borrow `v`\nerror: could not compile", "error[E0502]: cannot borrow `v`", ""),
        ("/home/a/src/m.c:3:1: error: expected ';'\r\nmake: *** Error 1\r\n", "m.c:3:1: error: expected ';'", ""),
        ("\x1b[31mTypeError: x is undefined\x1b[0m\n    at f (a.js:1)", "TypeError: x is undefined", ""),
        (
            "a.c:(.text): undefined reference to `f'\ncollect2: error: ld failed",
            "a.c:(.text): undefined reference to `f'",
            "",
        ),
        (
            "test a::sums ... FAILED\nassertion `a == b` failed\n left: 1\n right: 2\nerror: test failed",
            "assertion `a == b` failed, left: 1, right: 2",
            "sums",
        ),
        ("\n\n", "", ""),
    ],
)
def test_the_headline_is_the_line_that_a_person_would_read_out(error, headline, test):
    clues = read_clues(Breadcrumb(error=error))
    assert (clues.headline, clues.test) == (headline, test)


@pytest.mark.parametrize(
    ("diff", "touched"),
    [
        ("+++ b/src/a.py\n@@ -1 +1 @@ def first(x):\n     pass\n def second(y):\n-    old\n+    new", "a.py, second"),
        ("+++ b/a.go\n@@ -1 +1 @@ func (c *Cache) Evict() {\n+\treturn helper(c)", "a.go, Evict"),
        (
            "+++ b/A.java\n     public List<String> parseRow(String row) {\n+        if (row.isEmpty()) {",
            "A.java, parseRow",
        ),
        ("+++ b/a.ts\n+const loadUser = async (id) => {", "a.ts, loadUser"),
    ],
)
def test_the_touched_function_is_the_one_around_the_change(diff, touched):
    assert read_clues(Breadcrumb(diff=diff)).touched == touched
