"""The extension, installed by `duckwalk setup` in a real VS Code (code-server) that a real browser has open."""

import json
import os
import signal
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

from duckwalk_agent.signals.kinds import Activity, Diagnostics, Run, Undo
from duckwalk_lab.radio import free_port
from tests.support.world import duckwalk, is_listening, program, until

DRIVER = {"name": "driver", "publisher": "test", "version": "1.0.0", "engines": {"vscode": "^1.93.0"}}
DRIVER |= {"main": "driver.js", "extensionKind": ["workspace"], "activationEvents": ["onStartupFinished"]}
SETTINGS = {"telemetry.telemetryLevel": "off", "git.enabled": False, "chat.disableAIFeatures": True}
SERVER = "--auth=none --disable-telemetry --disable-update-check --disable-workspace-trust"
BROWSER = (
    "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-port=0"
)


@contextmanager
def running(command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_typing_undoing_errors_a_task_and_a_terminal_command_reach_the_agent(desk, shop, tmp_path_factory, monkeypatch):
    server, browser, port = Path(program("code-server")).resolve(), program("chromium"), free_port()
    monkeypatch.setenv("HOME", str(user := tmp_path_factory.mktemp("user")))
    monkeypatch.setenv("EXTENSIONS_GALLERY", "{}")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    # Its built-in extensions report home in spite of --disable-telemetry, unless this setting is there too.
    for scope in ("User", "Machine"):
        (settings := user / ".local/share/code-server" / scope).mkdir(parents=True)
        (settings / "settings.json").write_text(json.dumps(SETTINGS))
    launch = f'PATH="{server.parent}:/usr/bin:/bin" exec "{server}" --extensions-dir "{user}/extensions" "$@"'
    (editor := user / "code-server").write_text(f"#!/bin/sh\n{launch}\n")
    editor.chmod(0o755)
    assert "Done." in duckwalk("setup", "--shell", "bash", stdin=b"n\nn\ny\n", PATH=user).stdout
    with zipfile.ZipFile(user / "driver.vsix", "w") as package:
        package.writestr("extension/package.json", json.dumps(DRIVER))
        package.write(Path(__file__).with_name("vscode_driver.js"), "extension/driver.js")
    subprocess.run([editor, "--install-extension", user / "driver.vsix"], check=True, capture_output=True)

    with running([editor, *SERVER.split(), f"--bind-addr=127.0.0.1:{port}"]):
        until(lambda: is_listening(port))
        only_here = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        page = f"http://127.0.0.1:{port}/?folder={shop.folder}"
        with running([browser, *BROWSER.split(), only_here, f"--user-data-dir={user / 'browser'}", page]):
            until(lambda: len(desk.signals(Run)) == 2 and desk.signals(Diagnostics), timeout_s=120)
    task, command = desk.signals(Run)
    assert (task.command, task.ok, task.source) == ("python3 missing.py", False, "editor")
    assert (command.command, "AssertionError: 2 != 3" in command.output) == ("python3 -B -m unittest", True)
    assert ("paging.py", 5) in [(one.file, one.line) for one in desk.signals(Activity)]
    assert [undo.file for undo in desk.signals(Undo)] == ["paging.py"]
    assert desk.signals(Diagnostics)[0].output == "paging.py:4: error: orders is not defined"
