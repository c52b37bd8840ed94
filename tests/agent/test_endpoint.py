import stat

from duckwalk_agent.signals.kinds import Run, Undo
from tests.support.desk import post
from tests.support.world import duckwalk, printed


def test_an_editor_s_runs_errors_and_place_reach_the_breadcrumb_without_their_secrets(desk, shop):
    def breadcrumb():
        return printed(duckwalk("breadcrumb", "--json", cwd=shop.folder))[0]

    file = str(shop.folder / "test_paging.py")
    for signal in [
        {"kind": "typing", "file": file, "line": 9},
        {"kind": "typing", "file": str(shop.folder / ".env"), "line": 1},
        {"kind": "diagnostics", "file": file, "errors": [{"line": 3, "message": "No module\npassword='swordfish'"}]},
        {"kind": "undo", "file": file, "added later": True},
    ]:
        assert post(desk.home, signal) == (202, {})
    desk.wait_for(Undo)
    crumb = breadcrumb()
    assert (crumb["file"], crumb["line"]) == ("test_paging.py", 9)
    assert "The editor shows: test_paging.py:3: error: No module" in crumb["note"]
    output = "\x1b[31mKeyError: 7\x1b[0m\r\nTOKEN=swordfish\r\n"
    post(desk.home, {"kind": "run", "folder": str(shop.folder), "command": "tox", "status": 1, "output": output})
    desk.wait_for(Run)
    assert breadcrumb()["note"].endswith("`tox` failed once, last with: KeyError: 7")
    assert b"swordfish" not in desk.everything_kept()


def test_the_editor_and_the_shell_telling_of_one_run_make_one_run(desk, shop):
    with desk.terminal("bash", shop.folder) as terminal:
        terminal.enter("sh missing.sh")
        desk.wait_for(Run)
    run = {"kind": "run", "folder": str(shop.folder), "command": "sh missing.sh", "status": 2, "duration_s": 60}
    post(desk.home, run | {"output": "cannot open missing.sh"})
    (merged,) = desk.wait_for(Run, where=lambda run: bool(run.output))
    assert merged.source == "shell"


def test_it_is_for_its_owner_alone_and_says_what_is_wrong_with_a_request(desk):
    assert stat.S_IMODE((desk.home / "agent.sock").stat().st_mode) == 0o600
    for body, route, status, complaint in [
        (b"{", "/v1/signals", 400, "truncated"),
        ({"kind": "typing", "file": "relative.py"}, "/v1/signals", 400, "file"),
        ({"kind": "dance"}, "/v1/signals", 400, "dance"),
        ({}, "/v2/signals", 404, "/v1/signals"),
    ]:
        answer = post(desk.home, body, route)
        assert (answer[0], complaint in answer[1]["error"]) == (status, True)
    assert desk.status()["agent_running"]
