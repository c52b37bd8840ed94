import pytest

from tests.support.world import ROOT
from tests.systemd.scratch import CMDLINE_TXT, CONFIG_TXT, MODEL_TIME_NS, scratch_pi

INSTALL = "/srv/bundle/install"
PLACED = [line.split()[2] for line in (ROOT / "systemd/placement").read_text().splitlines()[1:]]
DATA = "cd /var/lib/duckwalk && grep -r . | sort && stat -c '%n %U %a' *"
SYSTEM = f"cat /boot/firmware/* {' '.join(PLACED)} 2>&1; readlink /opt/duckwalk/current; ls /opt/duckwalk/*/"


@pytest.fixture
def pi(tmp_path):
    with scratch_pi(tmp_path) as scratch:
        scratch.unpack(1)
        yield scratch


@pytest.fixture
def duck(pi):
    """Installed, restarted and used."""
    pi.says(INSTALL)
    pi.says("systemctl start duckwalk && cd /var/lib/duckwalk && echo '# mine' >>config.toml")
    pi.says("cd /var/lib/duckwalk && echo key >keys.json && echo walk >duck.db && chown duckwalk: *")
    return pi


def test_a_fresh_pi_becomes_a_duck_and_then_as_it_was(pi):
    advice = pi.says(f"umask 077 && {INSTALL} --headset")
    assert "sudo reboot" in advice
    assert "duckwalk doctor" in advice
    assert pi.says("duckwalk") == "1 duckwalk /var/lib/duckwalk"
    assert set(pi.says("id -Gn duckwalk").split()) == {"duckwalk", "audio", "bluetooth", "gpio", "i2c", "video"}
    assert pi.says("systemctl is-enabled duckwalk duckwalk-card duckwalk-power-cut").split() == ["enabled"] * 3
    assert "MemoryMax=300M" in pi.says(f"cat {' '.join(PLACED)}")
    assert 'profile = "zero2"' in pi.says("cat /var/lib/duckwalk/config.toml")
    assert "googlevoicehat" in pi.says("cat /boot/firmware/config.txt")
    assert pi.says("stat -c %.9Y /opt/duckwalk/current/models/model-1").replace(".", "") == str(MODEL_TIME_NS)
    assert pi.says("find /opt/duckwalk -name 'quack.*.pyc'")

    data = pi.says(DATA)
    pi.says("/opt/duckwalk/current/uninstall")
    assert pi.says(DATA) == data
    assert pi.path("/boot/firmware/config.txt").read_bytes() == CONFIG_TXT
    assert pi.path("/boot/firmware/cmdline.txt").read_bytes() == CMDLINE_TXT
    pi.says("/srv/bundle/uninstall --purge")
    assert pi.says("find /etc /usr/local/bin /opt /var/lib -maxdepth 4 -name '*duckwalk*'") == ""
    assert pi.run("id duckwalk").returncode


def test_an_upgrade_keeps_the_users_things_and_drops_the_old_release(duck):
    duck.says("touch /opt/duckwalk/current/models/mine.gguf")
    data, boot = duck.says(DATA), duck.says("cat /boot/firmware/*")
    duck.unpack(2)
    assert "reboot" not in duck.says(INSTALL)
    assert duck.says("duckwalk; cat /run/state") == "2 duckwalk /var/lib/duckwalk\nactive"
    assert (duck.says(DATA), duck.says("cat /boot/firmware/*")) == (data, boot)
    assert duck.says("ls /opt/duckwalk/releases/*/models").split() == ["mine.gguf", "model-2"]


@pytest.mark.parametrize(
    "fault",
    [
        '[ "$1" = try ] && exit 132',
        '[ "$1" = duck ] && cd $DUCKWALK_HOME && echo migrated | tee duck.db duck.db-wal && exit 1',
    ],
    ids=["an engine crashes", "the duck migrates its store and does not start"],
)
def test_a_failed_upgrade_leaves_the_old_duck_running(duck, fault):
    before = duck.says(DATA), duck.says(SYSTEM)
    duck.unpack(2, fault)
    done = duck.run(f"{INSTALL} --headset")
    assert (done.returncode, "as it was" in done.stderr) == (2, True)
    assert duck.says("duckwalk; cat /run/state") == "1 duckwalk /var/lib/duckwalk\nactive"
    assert (duck.says(DATA), duck.says(SYSTEM)) == before


def test_a_duck_that_lacks_a_part_can_still_be_upgraded(duck):
    duck.says("echo activating >/run/state")
    duck.unpack(2, '[ "$1" = duck ] && exit 2')
    assert "keep trying" in duck.says(f"{INSTALL} 2>&1")
    assert duck.says("duckwalk").startswith("2 ")


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        ("truncate -s 3 /srv/bundle/models/model-1", "damaged"),
        ("rm /srv/bundle/wheels/*", "damaged"),
        ("rm /srv/bundle/SHA256SUMS", "not a bundle"),
        ("sed -i s/arm64/armhf/ /usr/local/sbin/dpkg", "64-bit"),
        ("rm /boot/firmware/config.txt", "boot partition"),
        ("rm /usr/bin/python3", "Trixie"),
        ("mkdir /var/lib/duckwalk && echo \"Profile='PI5'\" >/var/lib/duckwalk/config.toml", "asks for the pi5"),
        ("exec 3>/run/duckwalk-install.lock && flock 3", "Another install"),
        ("cd /usr/local/sbin && echo false | tee dpkg-query apt-get && chmod +x apt-get", "on the internet"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_changes(pi, harm, cause):
    done = pi.run(f"{harm} && {INSTALL}")
    assert (done.returncode, cause in done.stderr.splitlines()[-1]) == (2, True), done.stderr
    assert not pi.path("/opt/duckwalk").exists()


def test_only_a_pi5_is_allowed_to_compile(pi):
    pi.unpack(1, profile="pi5")
    assert "only a Pi 5" in pi.run(INSTALL).stderr
