import csv
import html
import os
import pty
import re
import subprocess
import time

import pytest

from duckwalk.messages import Breadcrumb, Brief, Turn, Walk
from duckwalk_agent.desk.cases.store import all_cases, forget_cases
from duckwalk_agent.desk.forgetting import forget_desk
from duckwalk_agent.laptop import this_laptop
from duckwalk_agent.walks.setting_off import breadcrumb_here, end_handover, with_handover
from duckwalk_agent.walks.store import keep_walk
from duckwalk_lab.program import command_line
from tests.support.asking import COUNT_FAILS, desk, project, use_model
from tests.support.chat_server import chat_server
from tests.support.desk import open_store
from tests.support.world import turns

PROBLEM = "page_count gives 2 for 25 orders, and the last page is missing."
FINDING = "So the division rounds down, which means the short last page is never counted."


@pytest.fixture
def shop(tmp_path, home):
    use_model(home, "nowhere.gguf")
    return project(tmp_path / "shop")


def talk(shop, *typed, more=()):
    return desk(shop, "ask", *more, stdin="".join(f"{line}\r\n" for line in typed))


def test_stalls_climb_the_ladder_and_begging_wears_the_patience_down(shop):
    done = talk(
        shop, PROBLEM, "/hint", "just tell me the fix", "no idea", "tell me the answer", "/nonsense", "/quit", "x"
    )
    meters = [line for line in done.out.splitlines() if line[:1] in ("●", "○")]
    assert meters[2:] == [
        "●●● serene, hint 1 of 4",
        "●●○ ruffled, hint 2 of 4",
        "●●○ ruffled, hint 3 of 4",
        "●○○ cross, hint 4 of 4",
    ]
    assert ("shop/paging.py:2" in done.out, "Nice try, but with the smallest" in done.flat) == (True, True)
    assert (done.status, done.err.count("prepared")) == (0, 1)


@pytest.mark.parametrize(
    ("more", "stamp", "meter"), [([], "ALMOST BLABBED", "serene"), (["--seance", "ALGOL"], "WAX", "candle")]
)
def test_a_model_that_almost_blabs_earns_a_stamp_and_is_not_heard(shop, home, more, stamp, meter):
    script = [
        "What is `total` when `page_count` is called?",
        "Have you tried rounding up?",
        "How could you check that?",
    ]
    with chat_server(*script) as (address, requests):
        use_model(home, address)
        done = talk(shop, PROBLEM, "Maybe the division is wrong.", more=more)
    assert (done.out.count(stamp), meter in done.out, "rounding" in done.out) == (1, True, False)
    assert "ow could you check that?" in done.flat
    assert f"You asked: {script[0]}\nI say: Maybe the division" in requests[-1].prompt


def test_on_a_terminal_a_pasted_error_is_one_turn_and_colour_obeys_no_color(shop):
    def screen(**settings):
        keyboard, terminal = pty.openpty()
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | settings
        with subprocess.Popen(command_line("ask"), cwd=shop, env=environment, stdin=terminal, stdout=terminal) as duck:
            os.close(terminal)
            shown = b""
            for prompts, typed in enumerate([COUNT_FAILS, "/quit\n"], start=1):
                while shown.count(b"serene") < prompts or not shown.endswith(b"> "):
                    shown += os.read(keyboard, 4096)
                os.write(keyboard, typed.encode())
            assert duck.wait() == 0
        os.close(keyboard)
        return shown.decode()

    coloured, plain = screen(), screen(NO_COLOR="1")
    assert ("\x1b[1;33m" in coloured, re.search(r"\x1b\[[\d;]*m", plain)) == (True, None)
    assert "`page_count(25, 10)`" in plain


def test_solved_offers_what_was_worked_out_and_refuses_what_is_no_cause(shop, home):
    done = talk(shop, "hello", PROBLEM, "/solved fixed it", "/solved I don't know", FINDING, "/solved", "")
    assert done.err.count("names no cause") == 2
    [case] = desk(shop, "ask", "--cases", "--json").json["cases"]
    assert (case["problem"], case["quote"], case["place"]) == (PROBLEM, FINDING, "shop/paging.py:2")
    assert (
        case["card"]["back"]
        == case["cause"]
        == "The division rounds down, which means the short last page is never counted."
    )
    assert (shop / ".duckwalk/cases/1.md").read_text() == desk(shop, "ask", "--export", "markdown").out


def test_a_flashcard_stays_text_in_anki(shop):
    cause = 'It printed <b>"a\tb" & [sound:x.mp3]</b> for \\(n\\) with password=hunter2hunter2'
    talk(shop, PROBLEM, f"/solved {cause}")
    lines = desk(shop, "ask", "--export", "anki").out.splitlines()
    [[front, back]] = csv.reader([line for line in lines if not line.startswith("#")], delimiter="\t")
    assert ({"#separator:Tab", "#html:true"} <= set(lines), "page_count" in front) == (True, True)
    assert not re.search(r"<b>|\[sound:|\\\(", back)
    shown = html.unescape(re.sub("</?span>", "", back))
    assert shown == cause.replace("\t", " ").replace("hunter2hunter2", "[redacted].")


def test_a_walk_becomes_one_case_and_is_forgotten_with_it(shop, home, plain_mind):
    said = turns(PROBLEM, "What is different?", FINDING)
    with open_store(home) as store:
        keep_walk(store, Walk("found", None, tuple(said), plain_mind.brief(None, said), 60), 0)
        keep_walk(store, Walk("open", None, tuple(said[:1]), Brief(""), 60), 0)
        assert "named no root cause" in desk(shop, "ask", "--case-from").err
        assert "division rounds down" in desk(shop, "ask", "--case-from", "1").out
        for cause in ("The clock was wrong.", "The remainder was dropped."):
            desk(shop, "ask", cause, "--case-from", "2")
        assert [case.cause for case in all_cases(store)][1:] == ["The remainder was dropped."]
        forget_cases(store, "found")
        assert [case.walk for case in all_cases(store)] == ["open"]
        forget_desk(store)
        assert all_cases(store) == []


def test_walk_hands_the_talk_to_every_fresh_breadcrumb_of_its_project_until_a_walk_is_home(shop, home, monkeypatch):
    started = []
    monkeypatch.setattr(os, "execv", lambda _, command: started.append(command[-1]))
    monkeypatch.chdir(home)
    talk(shop, PROBLEM, "/seance basic", "Maybe the division is wrong.", "/walk")
    assert (started, os.getcwd()) == (["talk"], str(shop))  # noqa: PTH109
    fresh, now = Breadcrumb(repository="shop", files=("other.py",)), time.time()
    with open_store(home) as store:
        sent = with_handover(store, fresh, now)
        assert (sent.seance, sent.files, sent.functions) == ("basic", ("shop/paging.py", "other.py"), ("page_count",))
        assert (sent.earlier[1].heard, sent.earlier[-1]) == (
            PROBLEM,
            Turn("Maybe the division is wrong.", acts=("guess",)),
        )
        assert with_handover(store, fresh, now + 86400) == fresh
        assert not with_handover(store, Breadcrumb(repository="blog"), now).earlier
        end_handover(store)
        assert with_handover(store, fresh, now) == fresh


def test_a_talk_in_a_folder_that_git_ignores_goes_on_at_this_computer(shop, home, monkeypatch):
    (shop / ".gitignore").write_text("vendor/\n")
    (vendor := shop / "vendor").mkdir()
    (vendor / "paging.py").write_text((shop / "shop" / "paging.py").read_text())
    monkeypatch.setattr(os, "execv", lambda *_: None)
    monkeypatch.chdir(vendor)
    with this_laptop() as laptop:
        assert breadcrumb_here(laptop, time.time()).repository == "shop"
    talk(vendor, PROBLEM, "/walk")
    with this_laptop() as laptop:
        sent = breadcrumb_here(laptop, time.time())
    assert (sent.repository, sent.earlier[1].heard) == ("vendor", PROBLEM)
