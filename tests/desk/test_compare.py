import time
from email.utils import formatdate
from urllib.parse import urlsplit

import pytest

from tests.support.asking import COUNT_FAILS, desk, project
from tests.support.chat_server import TRICKLE, Refusal, chat_server

GOOD = "What is `total` when `page_count` is called?"
KEY = "k3y-for-this-provider"


@pytest.fixture
def shop(tmp_path):
    return project(tmp_path)


def compare(shop, *models, more=("--json",)):
    named = [part for model in models for part in ("-w", model)]
    return desk(shop, "compare", "why is the last page missing?", "--stdin", *named, *more, stdin=COUNT_FAILS)


def test_a_tuned_model_and_two_servers_stand_side_by_side_with_tokens_and_time(shop):
    with chat_server(GOOD) as (good, requests), chat_server("Should it round up?") as (blabbing, _):
        done = compare(shop, "phraser-135m", f"{good}#big", blabbing, more=())
    rows = done.out.splitlines()
    assert (done.status, requests[0].body["model"], max(map(len, rows)) <= 80) == (0, "big", True)
    tuned, first, second = next(row for row in rows if "tokens in" in row).split(" out")[:3]
    assert (tuned[0] != "0", first.strip(), second.strip()) == (True, "700 tokens in, 20", "2,100 tokens in, 60")
    assert ("What is `total` when" in done.out, "round up" in done.out) == (True, False)
    assert not (shop / "TASKS.md").exists()


def test_another_machine_needs_an_opt_in_and_nobody_is_asked_until_every_model_is_in_order(shop, home):
    with chat_server(GOOD) as (near, requests):
        # This address counts as another machine, and would reach only the test's own server.
        far = f"https://0.0.0.0:{urlsplit(near).port}"
        (home / "providers.toml").write_text(f'[far]\nurl = "{far}"\nkey = "FAR_KEY"\n')
        refused = compare(shop, near, "far:big")
        keyless = compare(shop, near, "far:big", more=["--allow-remote"])
    assert (refused.status, "--allow-remote" in refused.err) == (2, True)
    assert (keyless.status, "FAR_KEY" in keyless.err, requests) == (2, True, [])


def test_a_key_goes_to_its_provider_alone_and_not_after_a_redirect(shop, home, monkeypatch):
    monkeypatch.setenv("OWN_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with chat_server(GOOD) as (other, others), chat_server(Refusal(307, {"Location": other}, KEY)) as (own, requests):
        (home / "providers.toml").write_text(f'[Own]\nurl = "{own}"\nkey = "OWN_KEY"\n')
        done = compare(shop, "own:big", other)
    assert ([one.key for one in requests], [one.key for one in others]) == ([f"Bearer {KEY}"], [None])
    assert "redirects" in done.json["answers"][0]["error"]
    assert (done.json["answers"][1]["question"], KEY in done.out + done.err) == (GOOD, False)


def test_a_rate_limit_is_waited_out_if_there_is_time_and_reported_if_there_is_not(shop):
    tomorrow = {"Retry-After": formatdate(time.time() + 86400, usegmt=True)}
    with (
        chat_server(Refusal(429, {"Retry-After": "1"}), GOOD) as (brief, waited),
        chat_server(Refusal(429, tomorrow), GOOD) as (long, gave_up),
    ):
        first, second = compare(shop, brief, long).json["answers"]
    assert (first["question"], waited[1].t - waited[0].t >= 1) == (GOOD, True)
    assert ("limits the rate" in second["error"], len(gave_up)) == (True, 1)


def test_a_server_that_trickles_meets_the_time_out(shop):
    with chat_server(TRICKLE) as (address, _):
        done = compare(shop, address, more=["--json", "--timeout", "0.3"])
    assert (done.status, "within 0.3 s" in done.json["answers"][0]["error"]) == (1, True)


def test_a_field_that_a_provider_refuses_is_sent_its_way(shop):
    with chat_server(Refusal(400, body="Use 'max_completion_tokens' instead."), GOOD) as (address, requests):
        assert compare(shop, address).json["answers"][0]["question"] == GOOD
    assert set(requests[1].body) ^ set(requests[0].body) == {"max_tokens", "max_completion_tokens"}
