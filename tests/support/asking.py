"""A small project with real bugs, and the desk duck run on it in this process."""

import io
import json
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace
from unittest.mock import patch

from duckwalk.cli import main
from tests.support.world import git

SHOP = {
    "shop/paging.py": "def page_count(total, per_page):\n    return total // per_page\n\n\n"
    "def pages(orders, size):\n    count = page_count(len(orders), size)\n"
    "    return [orders[n * size :][:size] for n in range(count)]\n",
    "shop/mail.py": "from shop.users import find_user\n\n\ndef greeting(request):\n"
    '    user = find_user(request["id"])\n    return f"Dear {user.name},"\n',
    "shop/users.py": "USERS = {}\n\n\ndef find_user(user_id):\n    return USERS.get(user_id)\n",
    "shop/prices.py": "_cache = {}\n\n\ndef get_price(db, sku):\n    if sku not in _cache:\n"
    "        _cache[sku] = db.price(sku)\n    return _cache[sku]\n",
    "tests/test_shop.py": "from shop.mail import greeting\nfrom shop.paging import page_count, pages\n\n\n"
    "def test_count():\n    orders = 25\n    assert page_count(orders, 10) == 3\n\n\n"
    'def test_greeting():\n    assert greeting({"id": 1}) == "Dear Ada,"\n\n\n'
    "def test_pages():\n    assert pages([1, 2], 1) == [[1], [2]]\n",
}
COUNT_FAILS = """\
__________________________________ test_count __________________________________

    def test_count():
        orders = 25
>       assert page_count(orders, 10) == 3
E       assert 2 == 3
E        +  where 2 = page_count(25, 10)

tests/test_shop.py:7: AssertionError
"""


def put(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def project(root, files=SHOP):
    put(root, files)
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    return root


def desk(root, *arguments, stdin=""):
    """Runs the command. What it printed is `out`, `err`, and with --json, `json`."""
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as piped:
        piped.write(stdin)
        piped.seek(0)
        with patch.object(sys, "stdin", piped), redirect_stdout(out), redirect_stderr(err):
            status = main([*map(str, arguments), "-C", str(root)])
    out.flush()
    text = out.buffer.getvalue().decode()
    parsed = json.loads(text) if "--json" in arguments and text else None
    return SimpleNamespace(status=status, out=text, err=err.getvalue(), json=parsed, flat=" ".join(text.split()))


def use_model(home, model):
    (home / "config.toml").write_text(f'[mind]\nprofile = "zero2"\nmodel = "{model}"\n')


def spots(answer):
    return [f"{place['file']}:{place['line']}" for place in answer["places"]]
