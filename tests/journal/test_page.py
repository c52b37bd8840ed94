import re
import stat
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from duckwalk.messages import Entry, Fact
from tests.support.journal import bring_home, journal_page, notice_walk, on_disk, talk_walk
from tests.support.world import program, until

MARKUP = '<img src=x id="odd">{{ 7*7 }}' + "w" * 70
PAGES = ["", "walks/1", "walks/2", "walks/3", "walks/4", "weeks", "cases", "cases/1", "search?q=img", "walks/99"]


def test_the_page_answers_its_own_user_and_its_own_pages_only(store):
    for number in range(25):
        bring_home(store, talk_walk(f"more-{number}"))
    with journal_page("--no-open") as url:
        address = urlsplit(url)

        def ask(page, body=None, **headers):
            with closing(HTTPConnection(address.netloc, timeout=10)) as connection:
                named = {name.replace("_", "-"): value for name, value in headers.items()}
                connection.request("GET" if body is None else "POST", address.path + page, body, named)
                response = connection.getresponse()
                return response.status, response.headers, response.read().decode()

        cookie, *rules = ask(f"?{address.query}")[1]["Set-Cookie"].split("; ")
        assert {f"Path={address.path}", "HttpOnly"} <= set(rules)
        ours, origin = {"Cookie": f'junk="; {cookie}'}, f"http://{address.netloc}"
        cases = [
            (200, "", None, ours),
            (403, "", None, {}),
            (403, "?token=%ff", None, {}),
            (403, "photos/1.jpg", None, {"Cookie": "duckwalk=wrong"}),
            (403, "", None, ours | {"Host": f"other.test:{address.port}"}),
            (403, "", None, ours | {"Origin": "null"}),
            (403, "", None, ours | {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "image"}),
            (403, "walks/1/forget", "", ours),
            (403, "walks/1/forget", "", ours | {"Origin": "http://127.0.0.1"}),
            (404, "walks/1/forget", None, ours),
            (404, "../laptop.db", None, ours),
            (400, "walks/1/entries/1", "delete=&edition=stale", ours | {"Origin": origin}),
            (400, "walks/1/photos", "", ours | {"Origin": origin}),
            (413, "walks/1/entries/1", "", ours | {"Origin": origin, "Content_Length": "70000"}),
            (400, "weeks?day=0001-01-01", None, ours),
            (200, "weeks?day=2001-01-01", None, ours),
            (400, "?before=-1", None, ours),
        ]
        assert [ask(page, body, **headers)[0] for _, page, body, headers in cases] == [case[0] for case in cases]
        _, headers, first = ask("", **ours)
        assert headers["Content-Security-Policy"].startswith("default-src 'none'")
        second = ask(re.search(r"\?before=\d+", first)[0], **ours)[2]
        assert [int(number) for number in re.findall(r'walks/(\d+)"', first + second)] == list(range(27, 0, -1))


def test_the_journal_in_chromium(home, store, tmp_path, monkeypatch):
    bring_home(store, notice_walk("odd", Entry(MARKUP, MARKUP, (Fact(*[MARKUP] * 4),), MARKUP, MARKUP)))
    bring_home(store, talk_walk("last", MARKUP))
    Image.new("RGB", (64, 48)).save(photo := tmp_path / "photo.jpg")
    (opener := tmp_path / "browser").write_text(
        f'#!/bin/sh\necho "$@" > {tmp_path}/a; mv {tmp_path}/a {tmp_path}/given'
    )
    opener.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(opener))
    with journal_page() as url, sync_playwright() as playwright:
        until((tmp_path / "given").exists, 10)
        [door], root = home.glob("journal-*.html"), url.partition("?")[0]
        assert ((tmp_path / "given").read_text().strip(), stat.S_IMODE(door.stat().st_mode)) == (door.as_uri(), 0o600)
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-gpu"])
        page, asked = browser.new_page(viewport={"width": 320, "height": 640}), []
        page.set_default_timeout(10_000)
        page.goto(door.as_uri(), wait_until="commit")
        page.wait_for_url(root)
        page.on("request", lambda request: asked.append(request.url))

        for key in ("Tab", "Enter", "Tab", "Enter"):  # past the header, to the first claim, and on to its quote
            page.keyboard.press(key)
        expect(page.locator(":target + mark")).to_have_text("I'll round the division up and test a short last page.")

        for path in PAGES:
            page.goto(root + path)
            assert page.evaluate("[document.documentElement.scrollWidth, !!window.odd]") == [320, False], path
        page.goto(root + "walks/3")
        expect(page.locator(".chips li")).to_have_text(MARKUP)
        light = page.locator("body").evaluate(paper := "body => getComputedStyle(body).backgroundColor")
        page.emulate_media(color_scheme="dark")
        assert page.locator("body").evaluate(paper) != light

        page.goto(root + "walks/1")
        page.get_by_text("Correct or delete").press("Enter")
        page.get_by_role("button", name="Delete the fact").first.press("Enter")
        expect(page.locator(".chips li")).to_have_text(["maybe moss on the wall"])
        assert b"heron" not in on_disk(home)
        page.get_by_text("Correct or delete").press("Enter")
        page.get_by_label("Thing").fill("lichén")
        page.keyboard.press("Enter")
        expect(page.locator(".chips li")).to_have_text(["maybe lichén on the wall"])
        page.get_by_text("Add a photo").press("Enter")
        page.locator("[type=file]").set_input_files(photo)
        page.get_by_role("button", name="Add it").press("Enter")
        expect(page.locator("figcaption")).to_contain_text("not sure", timeout=10_000)
        page.get_by_role("searchbox").fill("lichen")
        page.keyboard.press("Enter")
        expect(page.locator("mark").first).to_have_text("lichén")

        page.goto(root + "cases/1")
        expect(page.locator(".back:visible")).to_have_count(0)
        page.emulate_media(media="print")
        expect(page.locator(".back:visible")).to_have_text("The division drops the remainder.")
        assert all(address.startswith(root) for address in asked)
    assert not door.exists()
