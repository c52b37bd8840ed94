import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.access import BrokerAccess
from duckwalk.link.keys import new_keys
from duckwalk.pairing.card_file import CardFile, card_text, read_card_file
from duckwalk.pairing.network import Network

BROKER = BrokerAccess("mqtts://broker", "duck", "hunter2", "line\nline\n", addresses=(("127.0.0.1", 8883),))
KEYS = replace(new_keys(), is_paired=True, broker=BROKER)
GOOD = card_text(KEYS, Network("Café", "hunter2 too"), is_only=False)
TEXT = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0") | st.sampled_from("\xa0\x7f\r\"'\\"), max_size=8
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("boot") / "pairing.toml"

    def written_and_read(saved):
        path.write_bytes(saved)
        return read_card_file(path)

    return written_and_read


@given(TEXT.filter(bool), TEXT, st.booleans())
def test_any_name_and_password_come_back_exactly(read, name, password, is_set):
    network = Network(name, password, hidden=is_set)
    assert read(card_text(KEYS, network, is_set).encode()) == CardFile(KEYS, network, is_set)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_it_may_be_saved_again_by_notepad(read, encoding):
    assert read(GOOD.replace("[wifi]", "[WiFi]").replace("\n", "\r\n").encode(encoding)) == read(GOOD.encode())


def test_one_written_by_hand_may_only_add_a_network(read):
    assert read(b'[wifi]\nname = "Cafe"') == CardFile(None, Network("Cafe"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"hunter2 too"', "hunter2 too", "not valid TOML"),
        ('"hunter2 too"', "12345678", "double quotes"),
        ('name = "Caf', 'nmae = "Caf', "Did you mean `wifi.name`"),
        ("Café", "x" * 33, "1 to 32 bytes"),
        ('secret = "', 'secret = "AAAA', "laptop.secret"),
        ("127.0.0.1", "hunter2..lan", "`addresses` should be like"),
        ("line", "lïne", "PEM"),
        ("version = 1", "version = 2", "Upgrade"),
        (GOOD, "", r"no \[laptop\]"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is(read, old, new, cause):
    with pytest.raises(DuckWalkError, match=cause) as refusal:
        read(GOOD.replace(old, new).encode())
    assert "hunter2" not in str(refusal.value)
