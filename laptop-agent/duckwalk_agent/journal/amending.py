"""Corrects or deletes an entry or a fact, here and in the duck's memory, and deletes a photo."""

from dataclasses import dataclass

from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.link.mailbox import Mailbox
from duckwalk.messages import Amend, Brief, Entry
from duckwalk.storage.database import transaction
from duckwalk.text import counted
from duckwalk_agent.desk.cases.store import forget_cases
from duckwalk_agent.journal.edits import corrected, with_fact_corrected, without_fact
from duckwalk_agent.journal.photos.store import forget_photos, photos_of
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.storage.forgetting import take_brief_back, wipe
from duckwalk_agent.walks.store import StoredWalk, numbered, rewrite_walk
from duckwalk_mind.language.english import English
from duckwalk_mind.wording import load_wording


@dataclass(frozen=True)
class Amendment:
    entry: int
    fact: int | None = None
    """Both count from 1. With no fact, it is about the whole entry."""
    text: str | None = None
    """The entry's new text, or the fact's new thing. None deletes."""
    place: str | None = None
    """The fact's new place. None leaves it as it is."""


def amend(laptop: Laptop, stored: StoredWalk, amendment: Amendment) -> None:
    walk, index = stored.walk, amendment.entry - 1
    if not 0 <= index < len(walk.entries):
        raise DuckWalkError(f"Walk {stored.number} has no entry {amendment.entry}. {_where_to_look(stored)}")
    entry = _amended(stored, amendment, English(load_wording("words", laptop.folders.config)))
    if entry == walk.entries[index]:
        return
    entries = (*walk.entries[:index], *filter(None, [entry]), *walk.entries[index + 1 :])
    with transaction(laptop.store):
        if (now := numbered(laptop.store, stored.number)) is None or now.walk != walk:
            raise DuckWalkError("That walk has just been changed from elsewhere. Look at it again first.")
        draft = Brief("\n".join(one.text for one in entries))
        rewrite_walk(laptop.store, replace(walk, entries=entries, draft=draft))
        forget_cases(laptop.store, walk.id)
        Mailbox(laptop.store, "laptop").post(Amend(walk.id, entries))
    take_brief_back(laptop, stored.number)
    wipe(laptop.store)


def delete_photo(laptop: Laptop, stored: StoredWalk, number: int) -> None:
    if number not in [photo.number for photo in photos_of(laptop.store, stored.walk.id)]:
        raise DuckWalkError(f"Walk {stored.number} has no photo {number}. {_where_to_look(stored)}")
    forget_photos(laptop.store, laptop.folders.state, stored.walk.id, number)
    wipe(laptop.store)


def _amended(stored: StoredWalk, amendment: Amendment, english: English) -> Entry | None:
    entry, text = stored.walk.entries[amendment.entry - 1], amendment.text
    if amendment.fact is None:
        return None if text is None else corrected(entry, text, english)
    if not 1 <= amendment.fact <= len(entry.facts):
        raise DuckWalkError(f"That entry has {counted(len(entry.facts), 'fact')}. {_where_to_look(stored)}")
    fact = entry.facts[amendment.fact - 1]
    if text is None:
        return without_fact(entry, fact, english)
    return with_fact_corrected(entry, fact, text, fact.place if amendment.place is None else amendment.place, english)


def _where_to_look(stored: StoredWalk) -> str:
    return f"See their numbers with: duckwalk journal {stored.number} --text"
