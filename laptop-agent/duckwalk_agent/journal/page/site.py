"""Routes each request. One thread touches the store, and the requests' threads hand their work to it."""

import queue
import re
import sqlite3
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from http import HTTPStatus
from typing import Any, TypeVar

from duckwalk.errors import DuckWalkError
from duckwalk_agent.journal.amending import Amendment, amend, delete_photo
from duckwalk_agent.journal.page.server import Request, Response
from duckwalk_agent.journal.page.views import Missing, Views, edition
from duckwalk_agent.journal.photos.cleaning import cleaned
from duckwalk_agent.journal.photos.labelling import guess, has_model
from duckwalk_agent.journal.photos.store import keep_guesses, keep_photo
from duckwalk_agent.journal.search import Search
from duckwalk_agent.laptop import Laptop
from duckwalk_agent.storage.forgetting import forget_walk

_IDLE_S = 0.25
_INDEXED_AT_ONCE = 50
"""Walks, while no request waits. One that comes meanwhile waits some milliseconds."""

Result = TypeVar("Result")


class Site:
    def __init__(self, laptop: Laptop, root: str) -> None:
        self._laptop, self._root, self._search = laptop, root, Search(laptop.store)
        self._views = views = Views(laptop, root, self._search)
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        on_store: dict[str, Callable[..., Response]] = {
            "GET ": views.walks,
            "GET walks/#": views.walk,
            "GET weeks": views.weeks,
            "GET cases": views.cases,
            "GET cases/#": views.case,
            "GET search": views.search,
            "POST walks/#/entries/#": self._amend,
            "POST walks/#/entries/#/facts/#": self._amend,
            "POST walks/#/photos/#/delete": self._delete_photo,
            "POST walks/#/forget": self._forget,
        }
        self._routes: dict[str, Callable[..., Response]] = {
            **{route: partial(self._ask, view) for route, view in on_store.items()},
            "GET style.css": views.asset,
            "GET duck.svg": views.asset,
            "GET photos/#.jpg": views.photo,
            "POST walks/#/photos": self._add_photo,
            "POST walks/#/photos/#/guess": self._guess,
        }
        """Each # is a number, which is passed on."""

    def work(self, stopping: Callable[[], bool]) -> None:
        """On the thread that opened the store. Between requests it reads the walks into the search index."""
        is_indexed, wait_s = False, 0.0
        while not stopping():
            try:
                job, future = self._jobs.get(timeout=wait_s)
            except queue.Empty:
                with self._laptop.store.mending():
                    is_indexed = is_indexed or self._search.catch_up(_INDEXED_AT_ONCE)
                wait_s = _IDLE_S * is_indexed
            else:
                self._do(job, future)
                wait_s = _IDLE_S  # the rest of the page is about to be asked for

    def respond(self, request: Request) -> Response:
        numbers = re.findall(pattern := r"[0-9]{1,12}", request.path)
        route = self._routes.get(f"{request.method} {re.sub(pattern, '#', request.path)}")
        try:
            if route is None or "#" in request.path:
                raise Missing("There is no such page.")
            return route(request, *map(int, numbers))
        except Missing as error:
            return self._views.trouble(str(error), HTTPStatus.NOT_FOUND)
        except DuckWalkError as error:
            return self._views.trouble(str(error), HTTPStatus.BAD_REQUEST)
        except (OSError, sqlite3.OperationalError) as error:
            line = f"That did not work: {error}. Check the disk's free space and rights."
            return self._views.trouble(line, HTTPStatus.INTERNAL_SERVER_ERROR)

    def _ask(self, job: Callable[..., Result], *arguments: object) -> Result:
        future: Future[Result] = Future()
        self._jobs.put((partial(job, *arguments), future))
        return future.result()

    def _do(self, job: Callable[[], Any], future: Future[Any]) -> None:
        try:
            with self._laptop.store.mending():
                future.set_result(job())
            if not future.done():
                raise DuckWalkError("The store was damaged, and has just been mended. Try that again.")
        except Exception as error:  # noqa: BLE001 (the request's thread raises it again)
            future.set_exception(error)

    def _amend(self, request: Request, number: int, entry: int, fact: int | None = None) -> Response:
        stored = self._views.stored(number)
        if request.text("edition") != edition(stored):  # or a form that is sent twice would delete the next one too
            raise DuckWalkError("This walk has changed since you opened it. Open it again.")
        text = None if "delete" in request.fields else request.text("text")
        amend(self._laptop, stored, Amendment(entry, fact, text, request.text("place")))
        return self._go_to(f"walks/{number}?told=amended")

    def _delete_photo(self, request: Request, number: int, photo: int) -> Response:
        delete_photo(self._laptop, self._views.stored(number), photo)
        return self._go_to(f"walks/{number}#photos")

    def _forget(self, request: Request, number: int) -> Response:
        forget_walk(self._laptop, self._views.stored(number))
        return self._go_to("?told=forgotten")

    def _add_photo(self, request: Request, number: int) -> Response:
        laptop, stored = self._laptop, self._ask(self._views.stored, number)
        picture = cleaned(request.fields.get("photo", b""))
        photo = self._ask(keep_photo, laptop.store, laptop.folders.state, stored.walk.id, picture)
        if "fetch" in request.fields or has_model(laptop.folders.models):
            return self._guess(request, number, photo.number)
        return self._go_to(f"walks/{number}#photos")

    def _guess(self, request: Request, number: int, photo: int) -> Response:
        jpeg = self._views.photo(request, photo).body
        try:
            guesses = guess(self._laptop.folders.models, jpeg)
        except DuckWalkError as error:
            raise DuckWalkError(f"The photo is kept, without labels. {error}") from None
        self._ask(keep_guesses, self._laptop.store, photo, guesses)
        return self._go_to(f"walks/{number}#photos")

    def _go_to(self, page: str) -> Response:
        return Response(status=HTTPStatus.SEE_OTHER, headers={"Location": self._root + page})
