import json
import re
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

from duckwalk.pairing.card_file import FILE_NAME
from duckwalk.settings.config import load_config
from duckwalk.settings.folders import Folders
from tests.support.world import ROOT, program

SYSTEMD = ROOT / "systemd"
UNITS = ["duckwalk.service", "duckwalk-card.service", "duckwalk-power-cut.service"]


def analyze(folder, profile, *arguments):
    """On copies of the units that run this checkout's programs."""
    for unit in UNITS:
        text = (SYSTEMD / "units" / unit).read_text()
        (folder / unit).write_text(text.replace("/opt/duckwalk/current/venv/bin", str(Path(sys.executable).parent)))
    (folder / "duckwalk.service.d").mkdir()
    (folder / "duckwalk.service.d/memory.conf").write_text((SYSTEMD / f"units/memory-{profile}.conf").read_text())
    return subprocess.run([program("systemd-analyze"), *arguments], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("profile", ["zero2", "pi5"])
def test_systemd_finds_no_fault_in_the_units(tmp_path, profile):
    done = analyze(tmp_path, profile, "verify", *(f"./{unit}" for unit in UNITS))
    assert (done.returncode, [line for line in done.stderr.splitlines() if "duckwalk" in line]) == (0, [])


@pytest.mark.parametrize("unit", UNITS)
def test_systemd_scores_each_units_exposure_under_two_of_ten(tmp_path, unit):
    done = analyze(tmp_path, "zero2", "security", "--offline=true", "--threshold=19", f"./{unit}")
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_module_and_file_that_the_units_and_the_scripts_name_exists():
    """Most of those lines run only on a Pi, or in the arm64 trial."""
    files = [ROOT / "scripts/bundle", ROOT / "scripts/try-arm64", *filter(Path.is_file, SYSTEMD.rglob("*"))]
    text = "\n".join(path.read_text() for path in files)
    modules, imports = re.findall(r" -m (duckwalk[\w.]*)", text), re.findall(r"from (duckwalk\S*) import (\w+)", text)
    paths = [ROOT / name for name in re.findall(r"\b\w+/duckwalk\w*/[\w/]+\.py", text)]
    paths += [
        SYSTEMD / name for name in re.findall(r"(?<!/etc/systemd/)\b(?:installer|system|units|cmake)/[\w-]+\.\w+", text)
    ]
    assert all([modules, imports, paths])
    assert [name for name in modules if not find_spec(name)] == []
    assert [name for module, name in imports if not hasattr(import_module(module), name)] == []
    assert [path for path in paths if not path.exists()] == []


@pytest.mark.parametrize(("saved", "is_good"), [('[wifi]\nname = "Cafe"', True), ('[wifi]\nnmae = "Cafe"', False)])
def test_the_card_unit_wipes_a_good_file_and_leaves_a_bad_one_with_a_note(tmp_path, home, saved, is_good):
    """Its own commands, in systemd's order and with its standard error."""
    unit = (SYSTEMD / "units/duckwalk-card.service").read_text().replace("/boot/firmware", str(tmp_path))
    unit = unit.replace("/opt/duckwalk/current/venv/bin/python", sys.executable)
    (file := tmp_path / FILE_NAME).write_text(saved)
    (same_blocks := home / "link").hardlink_to(file)
    note = Path(re.search("StandardError=truncate:(.*)", unit)[1])
    for command in re.findall(r"(?m)^ExecStart\w*=\+?(.*)", unit):
        with note.open("w") as errors:
            if subprocess.run(command.split(), stderr=errors).returncode:
                break
    assert (home / FILE_NAME).read_text() == saved
    if is_good:
        assert (list(tmp_path.iterdir()), any(same_blocks.read_bytes())) == ([], False)
    else:
        assert (file.read_text(), "Did you mean `wifi.name`" in note.read_text()) == (saved, True)


def test_the_first_config_is_one_that_the_duck_accepts(home):
    (home / "config.toml").write_text((SYSTEMD / "system/config.toml").read_text().replace("@PROFILE@", "pi5"))
    assert load_config(Folders.from_environment()).mind.profile == "pi5"


def test_the_duck_may_power_off_and_join_networks_and_nothing_more():
    allowed = ["login1.power-off", "NetworkManager.settings.modify.system", "NetworkManager.network-control"]
    others = ["login1.reboot", "login1.power-off-ignore-inhibit", "NetworkManager.wifi.share.open"]
    asked = [*(("duckwalk", action) for action in allowed + others), ("pi", allowed[0])]
    polkit = f"""
        const ask = rule => ([user, name]) => rule({{id: "org.freedesktop." + name}}, {{user}});
        const addRule = rule => console.log(JSON.stringify({json.dumps(asked)}.map(ask(rule))));
        const polkit = {{Result: {{YES: "yes", NOT_HANDLED: null}}, addRule}};
    """
    rules = (SYSTEMD / "system/polkit.rules").read_text()
    assert json.loads(subprocess.check_output([program("node"), "-e", polkit + rules])) == ["yes"] * 3 + [None] * 4


def test_shellcheck_finds_no_fault_in_the_scripts():
    scripts = ["install", "uninstall", "system/duckwalk", "../scripts/bundle", "../scripts/try-arm64"]
    command = [program("shellcheck"), "--external-sources", *scripts, *SYSTEMD.glob("installer/*.sh")]
    done = subprocess.run(command, cwd=SYSTEMD, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
