"""What pairing asks you. Each answer is a line of standard input, so they can be piped in."""

import getpass
import sys

from duckwalk.errors import DuckWalkError
from duckwalk.pairing.code import read_code
from duckwalk.pairing.network import Network
from duckwalk.text import decode, printable
from duckwalk_agent.pairing.current_wifi import current_wifi

_MAX_LINE_BYTES = 1000


def ask_network(name: str | None, is_hidden: bool, is_for_later: bool) -> Network | None:
    """Its name is asked for only if it is not given."""
    if name is None:
        suggested = "" if is_for_later else current_wifi()
        choices = f"[{printable(suggested)}; - for none]" if suggested else "[none]"
        if (name := _ask(f"Wi-Fi network for the duck {choices}: ", "a network").strip() or suggested) in ("", "-"):
            return None
    try:
        Network(name)  # before you type a password for it
        password = _ask(f"Password for {printable(name)} [none]: ", "a password", is_secret=True)
        return Network(name, password, is_hidden, is_for_later)
    except ValueError as error:
        raise DuckWalkError(f"The duck cannot use that: {error}. Check it, and try again.") from None


def ask_code() -> str:
    while True:
        typed = _ask("Type the code that the duck says: ", "the code")
        try:
            return read_code(typed)
        except DuckWalkError as error:
            print(error)


def _ask(question: str, what: str, is_secret: bool = False) -> str:
    if is_secret and sys.stdin.isatty():
        try:
            return getpass.getpass(question)
        except EOFError:
            line = b""
    else:
        print(question, end="", flush=True)
        line = sys.stdin.buffer.readline(_MAX_LINE_BYTES)
    if not (line and sys.stdin.isatty()):
        print()
    if not line:
        raise DuckWalkError(f"The input ended before {what} was given. Type each answer, or pipe it in on a line.")
    return decode(line).removesuffix("\n")
