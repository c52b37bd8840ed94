"""A throwaway copy of this machine for the installer to change, and small bundles to install there.

Users, permissions, pip and `systemctl enable` are real. There are stand-ins for what only a Pi has: its architecture,
its package archive and a booted systemd. `scripts/try-arm64` installs a real bundle.
"""

import hashlib
import os
import shutil
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.world import ROOT, program

CONFIG_TXT = b"dtparam=audio=on\r\n[cm5]\r\ndtoverlay=dwc2\r\n"
CMDLINE_TXT = b"console=tty1 rootwait\n"
MODEL_TIME_NS = 1_700_000_000_123_456_789

_OVERLAY = """
mount -t tmpfs scratch "$0" && cd "$0" && mkdir upper work root
mount -t overlay scratch -o lowerdir=/,upperdir=upper,workdir=work root
mount -t proc proc root/proc
mount -t tmpfs run root/run
mount -t tmpfs dev root/dev
mkdir root/dev/shm
touch root/dev/null && mount --bind /dev/null root/dev/null
ln -s /proc/self/fd root/dev/fd && ln -s fd/0 root/dev/stdin
echo ready && read _
"""
_STAND_INS = {
    "dpkg": "echo arm64",
    "dpkg-query": "echo installed",
    "journalctl": "",
    "rfkill": "",
    # Like Type=notify, a start fails if the duck does.
    "systemctl": """
case "$*" in
daemon-reload | *bluealsa* | *bluetooth*) ;;
is-active*) cat /run/state ;;
stop*) echo inactive >/run/state ;;
start*) if duckwalk duck; then echo active >/run/state; else echo activating >/run/state; exit 1; fi ;;
*) exec /usr/bin/systemctl --root=/ "$@" ;;
esac""",
}


class ScratchPi:
    def __init__(self, folder, pid):
        self._enter = ["nsenter", f"--target={pid}", "--mount", "chroot", str(folder / "root")]
        self._root = Path(f"/proc/{pid}/root{folder}/root")
        self.write("/boot/firmware/config.txt", CONFIG_TXT)
        self.write("/boot/firmware/cmdline.txt", CMDLINE_TXT)
        self.write("/run/systemd/system/.keep", b"")
        for name, script in _STAND_INS.items():
            self.write(f"/usr/local/sbin/{name}", f"#!/bin/sh\n{script}\n".encode()).chmod(0o755)

    def path(self, name):
        return self._root / name.lstrip("/")

    def write(self, name, content):
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).write_bytes(content)
        return self.path(name)

    def run(self, script):
        environment = {"PATH": "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin"}
        return subprocess.run([*self._enter, "sh", "-c", script], env=environment, capture_output=True, text=True)

    def says(self, script):
        done = self.run(script)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def unpack(self, version, on_command="", profile="zero2"):
        """A bundle at /srv/bundle, over any that is there. Its `duckwalk` runs `on_command`, a line of shell."""
        bundle = self.path("/srv/bundle")
        shutil.copytree(ROOT / "systemd", bundle, dirs_exist_ok=True)
        shutil.copy(ROOT / "firmware/duckwalk_firmware/boot.py", bundle)
        python = self.says("python3 -V").split()[1].rpartition(".")[0]
        self.write("/srv/bundle/target", f"profile={profile}\npython_version={python}\n".encode())
        model = self.write(f"/srv/bundle/models/model-{version}", b"weights")
        os.utime(model, ns=(MODEL_TIME_NS, MODEL_TIME_NS))
        wheel = self.write(f"/srv/bundle/wheels/duckwalk-{version}-py3-none-any.whl", b"")
        _write_wheel(wheel, version, on_command)
        ours = [path for path in bundle.rglob("*") if path.parent.name not in ("wheels", "models") and path.is_file()]
        listed = [path for path in (*ours, model, wheel) if path.name != "SHA256SUMS"]
        sums = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  ./{path.relative_to(bundle)}\n" for path in listed]
        (bundle / "SHA256SUMS").write_text("".join(sums))


def _write_wheel(path, version, on_command):
    name = f"duckwalk-{version}"
    script = zipfile.ZipInfo(f"{name}.data/scripts/duckwalk")
    script.external_attr = 0o100755 << 16
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(script, f'#!/bin/sh\n{on_command}\necho {version} $(id -un) "$DUCKWALK_HOME"\n')
        wheel.writestr("quack.py", "")
        wheel.writestr(f"{name}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: duckwalk\nVersion: {version}\n")
        wheel.writestr(f"{name}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{name}.dist-info/RECORD", "")


@contextmanager
def scratch_pi(folder):
    for name in ("systemd-sysusers", "setpriv", "nsenter"):
        program(name)
    if os.geteuid():
        pytest.skip("a scratch root with users of its own needs root")
    if Path("/opt/duckwalk").exists():
        pytest.skip("this machine is a duck, so a copy of it is not fresh")
    if not Path("/usr/lib/python3/dist-packages/pip").exists():
        pytest.skip("python3-pip is not installed")
    command = [program("unshare"), "--mount", "sh", "-ec", _OVERLAY, str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this machine does not allow an overlay in a mount namespace")
        yield ScratchPi(folder, holder.pid)
