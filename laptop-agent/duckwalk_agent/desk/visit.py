"""One sitting of the duck at a project, wired together: the index, the hunt, the duck, its cache and its notes."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import msgspec

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Turn
from duckwalk.settings.wording import Wording
from duckwalk.storage.database import Unwritable
from duckwalk_agent.breadcrumb import make_breadcrumb
from duckwalk_agent.desk.answering import cache
from duckwalk_agent.desk.answering.answer import Answer, compose
from duckwalk_agent.desk.answering.duck import DeskDuck, Reply
from duckwalk_agent.desk.answering.excerpts import gather
from duckwalk_agent.desk.answering.notes import with_checklist, with_entry
from duckwalk_agent.desk.answering.reading import Shown, room_for_code
from duckwalk_agent.desk.gate import HISTORY, TASKS, Gate, Refused
from duckwalk_agent.desk.hunting.evidence import Evidence, Failure
from duckwalk_agent.desk.hunting.findings import Findings, hunt
from duckwalk_agent.desk.hunting.lore import Lore
from duckwalk_agent.desk.index import Index, open_index
from duckwalk_agent.desk.screen import busy, warn
from duckwalk_agent.failures.excerpt import signature
from duckwalk_agent.laptop import Laptop
from duckwalk_mind.language.clues import read_clues
from duckwalk_mind.mind import Mind
from duckwalk_models.engines.loading import Engines

SERVER_TIMEOUT_S = 120
"""A laptop's own server may take this long to load a model and read 5,000 tokens."""


class Visit:
    def __init__(self, laptop: Laptop, index: Index, depth: int, profile: str | None) -> None:
        config_folder = laptop.folders.config
        self.laptop, self.root, self._index, self._depth = laptop, index.root, index, depth
        self.wording, self.lore = Wording(Path(__file__).with_name("desk.toml"), config_folder), Lore(config_folder)
        self.mind = Mind(None, config_folder)
        self.engines = replace(Engines.configured(laptop.folders, profile), server_timeout_s=SERVER_TIMEOUT_S)
        self.duck = self.duck_with(self.engines)

    def duck_with(self, engines: Engines) -> DeskDuck:
        return DeskDuck(engines, self.mind, self.lore, self.wording)

    def look(self, question: str, failure: Failure) -> Shown:
        """At the code as it is now, with the question as the only turn."""
        with busy("indexing") as progress:
            self._index.refresh(progress)
        breadcrumb = make_breadcrumb(self.laptop.store, self.root, time.time(), self.laptop.privacy)
        findings = hunt(self._index, Evidence(question, failure, breadcrumb), self.lore, self.mind.english)
        excerpts = gather(self._index, findings.places, self._depth, room_for_code(self.wording, findings))
        return Shown(findings, excerpts, [Turn(findings.said)])

    def answer(self, look: Shown, explain: bool) -> tuple[Answer, Turn, bool]:
        """With its turn, and whether that came from the cache. A reply for which the model failed is not kept."""
        store, key, now = self.laptop.store, self._key(look, explain), time.time()
        if body := cache.cached(store, key, now):
            reply = msgspec.json.decode(body, type=Reply)
        else:
            with busy("thinking"):
                reply = self.duck.opening(look, explain)
            if not reply.turn.fallback:
                cache.keep(store, key, msgspec.json.encode(reply), now)
        return compose(look.findings, reply, self.lore, explain), reply.turn, bool(body)

    def note(self, findings: Findings, answer: Answer) -> list[str]:
        """The files that took their notes. One that cannot be written does not cost the answer."""
        asked, written = topic(findings), []
        changes = {TASKS: partial(with_checklist, asked=asked, answer=answer)} if answer.checklist else {}
        changes[HISTORY] = partial(with_entry, asked=asked, answer=answer, now=time.time())
        for name, change in changes.items():
            try:
                Gate(self.root).edit(name, change)
                written.append(name)
            except DuckWalkError as error:
                warn(str(error))
        return written

    def _key(self, look: Shown, explain: bool) -> str:
        """A failure counts by its signature and its facts, since its times and addresses differ on every run."""
        findings, config = look.findings, self.laptop.folders.config
        settings = sorted((path.name, path.read_bytes()) for path in config.glob("*.toml"))
        found = (signature(findings.failure.excerpt), findings.places, findings.troubles, findings.facts, look.excerpts)
        said = [(" ".join(turn.heard.lower().split()), turn.reply) for turn in look.turns]
        model = self.engines.language_name
        return cache.cache_key(version("duckwalk"), self._index.fingerprint(), settings, model, found, said, explain)


def topic(findings: Findings) -> str:
    """One line on what was asked."""
    return findings.said or read_clues(findings.breadcrumb).headline or "What I was changing"


@contextmanager
def visiting(laptop: Laptop, root: Path, depth: int, profile: str | None, write: bool = True) -> Iterator[Visit]:
    """In a project that cannot be written to, the index is kept in memory."""
    with ExitStack() as opened:
        try:
            index = opened.enter_context(open_index(root, laptop.privacy, write=write))
        except (Refused, Unwritable):
            index = opened.enter_context(open_index(root, laptop.privacy, write=False))
        yield Visit(laptop, index, depth, profile)
