"""Copies the pairing file from the boot partition to where the duck will find it, and checks it.

Its unit runs this as the duck's user, and only if it succeeds has root wipe the original.
"""

import sys
from pathlib import Path

from duckwalk.errors import DuckWalkError
from duckwalk.link.keys import DamagedKeys, all_keys, save_keys
from duckwalk.pairing.card_file import FILE_NAME, read_card_file
from duckwalk.pairing.roster import admitted
from duckwalk.settings.folders import Folders
from duckwalk.settings.toml_files import MAX_BYTES
from duckwalk.storage.files import write_whole


def take(path: Path, config_folder: Path) -> None:
    """A bad one is copied too, so that the duck says that it is bad."""
    with path.open("rb") as saved:
        write_whole(config_folder / FILE_NAME, saved.read(MAX_BYTES + 1))
    if (file := read_card_file(path)).keys:
        try:
            admitted(all_keys(config_folder), file.keys, file.is_only)
        except DamagedKeys:  # the duck cannot start with them, and the card is the one way in that needs no login
            save_keys(config_folder, [])


if __name__ == "__main__":
    try:
        take(Path(sys.argv[1]), Folders.from_environment().config)
    except (DuckWalkError, OSError) as error:
        sys.exit(f"The duck has left the pairing file as it was, and will read it again when it next starts.\n{error}")
