"""Packs the VS Code extension, and hands it to each editor of that family that is installed."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from duckwalk.settings.folders import Folders
from duckwalk_agent import editors
from duckwalk_agent.installation.steps import Step, failure_of

_SOURCE = Path(editors.__file__).with_name("vscode")
_EDITORS = ("code", "code-insiders", "codium", "cursor", "code-server")
_MANIFEST = """<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata><Identity Id="{name}" Version="{version}" Publisher="{publisher}"/></Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json"/></Assets>
</PackageManifest>
"""


def pack(path: Path, state_folder: Path) -> None:
    """An editor that is started from the desktop has no DUCKWALK_HOME, so the folder is written into it."""
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as package:
        package.writestr("extension.vsixmanifest", _MANIFEST.format(**_description()))
        package.writestr("extension/agent.json", json.dumps({"version": 1, "stateFolder": str(state_folder)}))
        for name in ("package.json", "extension.js"):
            package.write(_SOURCE / name, f"extension/{name}")


def extension_steps(folders: Folders) -> Iterator[Step]:
    def install(editor: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            pack(path := Path(folder, "duckwalk.vsix"), folders.state)
            if failure := failure_of([editor, "--install-extension", str(path), "--force"]):
                return f"It was not installed: {failure}."
        folders.state.mkdir(mode=0o700, parents=True, exist_ok=True)
        _receipt(editor, folders).write_text(_description()["version"])
        return ""

    for editor in filter(shutil.which, _EDITORS):
        if not (receipt := _receipt(editor, folders)).exists() or receipt.read_text() != _description()["version"]:
            question = f"Install the extension in `{editor}`, so that the agent sees its tests and errors?"
            yield Step(question, partial(install, editor))


def unextension_steps(folders: Folders) -> Iterator[Step]:
    def remove(editor: str) -> str:
        failure = failure_of([editor, "--uninstall-extension", "{publisher}.{name}".format(**_description())])
        _receipt(editor, folders).unlink()
        return failure and f"Remove it in the editor itself: {failure}."

    for editor in _EDITORS:
        if _receipt(editor, folders).exists():
            yield Step(f"Remove the extension from `{editor}`?", partial(remove, editor))


def _description() -> dict[str, str]:
    return dict(json.loads((_SOURCE / "package.json").read_bytes()))


def _receipt(editor: str, folders: Folders) -> Path:
    return folders.state / f"extension-in-{editor}"
