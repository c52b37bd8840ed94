import os
import shutil

import pytest

from duckwalk.errors import DuckWalkError
from duckwalk_agent.desk.index import desk_root, open_index
from duckwalk_agent.projects.privacy import Privacy
from tests.support.world import duckwalk, git, printed, refusal

KEY = "ghp_" + "a1B2" * 9
SOURCES = {
    "a.py": ("LIMIT = 3\nclass Cart:\n  @cache\n  def total(self):\n    local = 1\n", "LIMIT Cart Cart.total"),
    "a.js": (
        "class Cart {\n total() {}\n}\nconst add = () => 1\nexports.drop = function () {}",
        "Cart Cart.total add drop",
    ),
    "a.ts": ("interface Item {}\nexport function total<T>(x: T) {}", "Item total"),
    "a.tsx": ("export const Cart = () => <div/>", "Cart"),
    "a.go": ("package a\ntype Cart struct{}\nfunc (c *Cart) Total() int { return 1 }", "Cart Total"),
    "a.rs": ("struct Item;\nimpl<T> Cart<T> {\n fn total(&self) {}\n}", "Item Cart Cart.total"),
    "A.java": ("class Cart {\n int total() { int local = 1; }\n}", "Cart Cart.total"),
    "a.kt": ("class Cart {\n fun total(): Int = 1\n}", "Cart Cart.total"),
    "a.swift": ("struct Cart {\n func total() -> Int { 1 }\n}", "Cart Cart.total"),
    "a.c": ("struct cart { int n; };\nstatic char *total(struct cart *c) { return 0; }", "cart total"),
    "a.cpp": ("namespace a {\nclass Cart {};\nint& Cart::total() const { return n; }\n}", "Cart total"),
    "a.cs": ("namespace A;\nclass Cart {\n int Total() => 1;\n}", "Cart Cart.Total"),
    "a.rb": ("class Cart\n def empty?\n end\nend", "Cart Cart.empty?"),
    "a.php": ("<?php\nclass Cart {\n function total() {}\n}", "Cart Cart.total"),
    "a.sh": ("total() {\n echo 1\n}", "total"),
    "broken.py": ("def total(:\n\ndef add():\n  pass\n", "total add"),
    "notes.txt": ("def total(): pass", ""),
}
SHOP = {
    "shop/paging.py": "import math\n\n\ndef count_pages(orders, size):\n    return len(orders) // size\n",
    "shop/utils.py": "def retryWithBackoff(call):\n    # sleeps between attempts\n    return call()\n",
    "shop/theme.py": "def pick_color(cfg):\n    return cfg.color\n",
    "web/List.tsx": "export const List = () => null\n",
    "src/main/java/app/Cart.java": "class Cart {\n}\n",
    "tests/test_paging.py": "from shop.paging import *\n\ndef test_history():\n    assert count_pages([1], 10) == 1\n",
    "docs/paging.md": "How orders are paged: count the pages of orders, by size.\n",
}


def fill(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def indexed(root, *excluded):
    with open_index(root, Privacy(excluded)) as index:
        index.refresh()
        return set(index.files())


@pytest.fixture
def index(tmp_path):
    with open_index(fill(tmp_path, SHOP), Privacy()) as opened:
        opened.refresh()
        yield opened


def test_each_language_s_definitions_are_found(tmp_path):
    with open_index(fill(tmp_path, {name: text for name, (text, _) in SOURCES.items()}), Privacy()) as index:
        index.refresh()
        found = {name: " ".join(symbol.full_name for symbol in index.symbols(name)) for name in SOURCES}
    assert found == {name: symbols for name, (_, symbols) in SOURCES.items()}


@pytest.mark.parametrize("has_git", [True, False])
def test_what_is_ignored_private_linked_or_not_text_is_left_out(tmp_path, has_git):
    kept = {"app.py": "", "sub/keep.gen": "", "sub/app é.py": "", "sub/.gitignore": "!keep.gen\n/local.py\n"}
    kept |= {".gitignore": b"\xef\xbb\xbfout/\r\n*.gen\r\n\\\r\n", "local.py": ""}
    unread = "out/a.py a.gen sub/local.py .env sub/server.pem .ssh/config private/a.py node_modules/a/a.js TASKS.md"
    odd = {"photo": b"\0\1", "big.txt": "line\n" * 250_000, "bundle.js": "f();" * 5000}
    root = fill(tmp_path / "repo", kept | dict.fromkeys([*unread.split(), "swapped/a.py"], "text") | odd)
    if has_git:
        git(root, "init")
        git(root, "add", "swapped", ".env")
    (root / "swapped").rename(tmp_path / "outside")
    (root / "swapped").symlink_to(tmp_path / "outside")
    (root / "link.py").symlink_to(".env")
    os.mkfifo(root / "pipe.py")
    assert indexed(root, "private") == set(kept)


def test_no_secret_is_stored_and_lines_keep_their_numbers(tmp_path):
    pem = "-----BEGIN RSA PRIVATE" + " KEY-----\nmarkerone\n-----END RSA PRIVATE KEY-----"
    code = f'K = """{pem}"""\npassword = "markertwo"\n{KEY} = 1  # TODO: drop {KEY}\ndef after():\n    pass\n'
    with open_index(fill(tmp_path, {"app.py": code}), Privacy()) as index:
        index.refresh()
        assert index.excerpt("app.py", index.search("after()")[0].line, 1).lines == ("def after():",)
        assert [(todo.line, todo.text) for todo in index.todos()] == [(5, "TODO: drop [redacted]")]
    stored = (tmp_path / ".duckwalk" / "index.db").read_bytes().lower()
    assert not any(secret in stored for secret in (b"marker", b"a1b2"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    with open_index(
        fill(tmp_path, {"a.py": "# café\r\n\f\r\ndef f():\r\n  pass".encode(encoding)}), Privacy()
    ) as index:
        index.refresh()
        assert (index.excerpt("a.py", 1, 1).text, index.symbols("a.py")[0].line) == ("# café", 3)


def test_only_what_changed_is_read_and_the_result_is_that_of_a_full_index(index):
    root, before = index.root, index.fingerprint()
    (root / "shop/theme.py").touch()
    assert (index.refresh().indexed, index.fingerprint()) == (0, before)
    was = (root / "shop/paging.py").stat()
    fill(root, {"shop/paging.py": SHOP["shop/paging.py"].replace("count_pages", "count_sheet"), "new.py": "x = 1"})
    os.utime(root / "shop/paging.py", ns=(was.st_atime_ns, was.st_mtime_ns))
    (root / "shop/utils.py").unlink()
    done = index.refresh()
    assert (done.indexed, done.removed, index.fingerprint() == before) == (2, 1, False)
    with open_index(root, Privacy(), write=False, afresh=True) as full:
        full.refresh()
        for question in ("count the sheets", "count_pages", "retry the orders"):
            assert index.search(question) == full.search(question)


def test_without_write_no_file_is_touched(tmp_path):
    def everything():
        return {path: path.stat().st_mtime_ns for path in [tmp_path, *tmp_path.rglob("*")]}

    fill(tmp_path, SHOP)
    for read_anew in (len(SHOP), 0):
        before = everything()
        with open_index(tmp_path, Privacy(), write=False) as index:
            assert index.refresh().indexed == read_anew
        assert everything() == before
        indexed(tmp_path)


@pytest.mark.parametrize(
    ("question", "place"),
    [
        ("why is countPages one short?", ("shop/paging.py", 4, "count_pages")),
        ("why are the orders paged wrongly?", ("shop/paging.py", 4, "count_pages")),
        ("why does it sleep between attempts?", ("shop/utils.py", 2, "retryWithBackoff")),
        ("what is the backoff?", ("shop/utils.py", 1, "retryWithBackoff")),
        ("which colour is in the configuration?", ("shop/theme.py", 1, "pick_color")),
        ("what is wrong at utils.py:3?", ("shop/utils.py", 3, "retryWithBackoff")),
        ("backoff\" OR NEAR(a b) * symbol: \0 -- '", ("shop/utils.py", 1, "retryWithBackoff")),
    ],
)
def test_a_question_leads_to_its_line(index, question, place):
    first = index.search(question)[0]
    assert (first.file, first.line, first.symbol) == place


def test_a_question_about_nothing_here_finds_nothing(index):
    assert index.search("why is the zeppelin mauve?") == index.search("") == []


@pytest.mark.parametrize(
    ("traceback", "pinned"),
    [
        (
            'Traceback (most recent call last):\n File "/ci/my app/tests/test_paging.py", line 4, in f\n'
            ' File "/ci/my app/shop/paging.py", line 5, in g\n File "/v/site-packages/lib/utils.py", line 2, in h',
            [("shop/paging.py", 5), ("tests/test_paging.py", 4)],
        ),
        ("at List (C:\\ci\\web\\List.tsx:1:7)\nat app.Cart.f(Cart.java:2)", [("web/List.tsx", 1), ("Cart.java", 2)]),
        ("./web/List.tsx(1,5): error TS2322", [("web/List.tsx", 1)]),
        ("tests/test_paging.py ...  [100%]\nshop/theme.py:900: KeyError", [("shop/theme.py", 1)]),
        ('File "../../etc/passwd", line 1\nFile "/other/utils.py", line 1', []),
    ],
)
def test_our_files_in_a_traceback_come_first_the_innermost_leading(index, traceback, pinned):
    places = index.search("what is the backoff?", traceback)
    assert [(one.file.rpartition("app/")[2], one.line) for one in places[: len(pinned)]] == pinned
    assert sum(one.pinned for one in places) == len(pinned)


def test_a_failing_test_leads_on_to_what_it_calls(index):
    places = index.search("why?", "tests/test_paging.py:4: AssertionError")
    assert [(one.file, one.why) for one in places[:2]] == [
        ("tests/test_paging.py", "in the traceback"),
        ("shop/paging.py", "defines count_pages"),
    ]


def test_the_root_is_the_repository_unless_that_ignores_the_folder(tmp_path):
    git(fill(tmp_path, {".gitignore": "env/", "env/lib/a.py": "", "src/a.py": ""}), "init")
    assert [desk_root(tmp_path / name) for name in ("src", "env/lib")] == [tmp_path, tmp_path / "env/lib"]
    with pytest.raises(DuckWalkError, match="excluded"):
        indexed(tmp_path, str(tmp_path))


def test_the_command_reports_its_work(tmp_path):
    fill(tmp_path, SHOP | {"todo.go": "package a\n/* FIXME: slow */\n"})
    (full,) = printed(duckwalk("index", "-C", tmp_path, "--json"))
    shutil.rmtree(tmp_path / "docs")
    (again,) = printed(duckwalk("index", "--changed", "--todos", "--json", cwd=tmp_path))
    assert (full["indexed"], again["indexed"], again["removed"]) == (8, 0, 1)
    assert again["todo_list"] == [{"file": "todo.go", "line": 2, "text": "FIXME: slow"}]
    assert "is not a folder" in refusal(duckwalk("index", "-C", tmp_path / "none"))


def test_the_right_file_is_mostly_in_the_top_three_and_more_often_than_by_plain_bm25():
    (report,) = printed(duckwalk("eval", "retrieval", "--json"))
    assert report["questions"] >= 50, report["left_out"]
    assert report["plain_bm25"]["top_three"] < report["duckwalk"]["top_three"] >= 0.85
