"""Open the page of all your walks, or print them.

The page is served to you alone, on this computer, until you press Ctrl-C. Whatever you can change there, you can also
change here: `--text` shows the numbers of a walk's entries, facts and photos.
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from duckwalk.errors import DuckWalkError

if TYPE_CHECKING:
    from duckwalk_agent.laptop import Laptop
    from duckwalk_agent.walks.store import StoredWalk

EXAMPLE = "duckwalk journal --search heron --text"


def configure(parser: ArgumentParser) -> None:
    part = parser.add_mutually_exclusive_group()
    part.add_argument("walk", nargs="?", metavar="WALK", help="its number or id, or `last`")
    part.add_argument("--search", metavar="WORDS", help="the walks and cases that have all these words")
    part.add_argument("--weeks", action="store_true", help="minutes outside, and the walks that a green run followed")
    forms = parser.add_mutually_exclusive_group()
    for form, name in (("text", "plain text"), ("markdown", "Markdown"), ("json", "JSON")):
        forms.add_argument(f"--{form}", dest="form", action="store_const", const=form, help=f"print {name}")
    page = parser.add_argument_group("the page")
    page.add_argument("--no-open", action="store_true", help="print its address, and start no browser")
    page.add_argument(
        "--port", type=int, default=0, metavar="N", help="serve it on this port (default: any that is free)"
    )
    changes = parser.add_argument_group("changing a walk (default: the last)")
    change = changes.add_mutually_exclusive_group()
    change.add_argument("--photo", type=Path, action="append", metavar="FILE", help="add a photo; repeatable")
    change.add_argument("--delete-photo", type=int, metavar="N", help="delete this photo")
    change.add_argument("--correct", metavar="TEXT", help="the entry's new text, or the fact's new thing")
    change.add_argument("--delete", action="store_true", help="delete the entry, or the fact")
    changes.add_argument("--entry", type=int, metavar="N", help="which entry")
    changes.add_argument("--fact", type=int, metavar="N", help="which of its facts")
    changes.add_argument("--place", metavar="TEXT", help="with --fact and --correct: its new place")
    changes.add_argument("--no-labels", action="store_true", help="with --photo: do not run, or fetch, the image model")


def run(arguments: Namespace) -> None:
    from urllib.parse import urlencode

    from duckwalk_agent.journal.history import note_greens
    from duckwalk_agent.journal.printing import print_journal, print_weeks
    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.walks.store import find_walk

    is_change = _is_change(arguments)
    with this_laptop() as laptop:
        note_greens(laptop.store)
        stored = find_walk(laptop.store, arguments.walk) if arguments.walk or is_change else None
        if stored and is_change:
            _change(laptop, stored, arguments)
            print_journal(laptop, arguments.form or "text", find_walk(laptop.store, stored.walk.id))
        elif arguments.form and arguments.weeks:
            print_weeks(laptop, arguments.form)
        elif arguments.form:
            print_journal(laptop, arguments.form, stored, arguments.search)
        else:
            from duckwalk_agent.journal.page.opening import serve

            search = f"search?{urlencode({'q': arguments.search}, errors='replace')}" if arguments.search else ""
            first_page = f"walks/{stored.number}" if stored else "weeks" if arguments.weeks else search
            serve(laptop, arguments.port, first_page, with_browser=not arguments.no_open)


def _is_change(arguments: Namespace) -> bool:
    amends = arguments.correct is not None or arguments.delete
    is_change = bool(amends or arguments.photo or arguments.delete_photo is not None)
    if amends != (arguments.entry is not None) or (arguments.fact is not None and not amends):
        raise DuckWalkError("To change an entry, give --entry N, perhaps --fact N, and --correct TEXT or --delete.")
    if arguments.place is not None and (arguments.fact is None or arguments.correct is None):
        raise DuckWalkError("A place belongs to a fact. Give --fact N and --correct THING with it.")
    if is_change and (arguments.weeks or arguments.search is not None):
        raise DuckWalkError("A change is made to one walk. Give its number in place of --search or --weeks.")
    return is_change


def _change(laptop: "Laptop", stored: "StoredWalk", arguments: Namespace) -> None:
    from duckwalk_agent.journal.amending import Amendment, amend, delete_photo

    if arguments.photo:
        _add_photos(laptop, stored, arguments.photo, with_labels=not arguments.no_labels)
    elif arguments.delete_photo is not None:
        delete_photo(laptop, stored, arguments.delete_photo)
    else:
        amend(laptop, stored, Amendment(arguments.entry, arguments.fact, arguments.correct, arguments.place))


def _add_photos(laptop: "Laptop", stored: "StoredWalk", paths: list[Path], with_labels: bool) -> None:
    from duckwalk.storage.database import transaction
    from duckwalk_agent.journal.photos.cleaning import cleaned_file
    from duckwalk_agent.journal.photos.labelling import DOWNLOAD, guess, has_model
    from duckwalk_agent.journal.photos.store import keep_guesses, keep_photo

    pictures, models = [cleaned_file(path) for path in paths], laptop.folders.models
    with transaction(laptop.store):
        photos = [keep_photo(laptop.store, laptop.folders.state, stored.walk.id, picture) for picture in pictures]
    if not with_labels:
        return
    if not has_model(models):
        print(f"Labels need {DOWNLOAD}, fetched once. No photo leaves this computer.", file=sys.stderr)
    try:
        for photo, picture in zip(photos, pictures, strict=True):
            keep_guesses(laptop.store, photo.number, guess(models, picture.jpeg))
    except (DuckWalkError, OSError) as error:
        print(f"duckwalk: Kept without labels, which the page can add later. {error}", file=sys.stderr)
