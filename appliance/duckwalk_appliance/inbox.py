"""Brings what happens on other threads (button, mic, speaker, engines, link) to the duck's one thread."""

import queue
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec

Arguments = ParamSpec("Arguments")


class Inbox:
    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()

    @property
    def is_empty(self) -> bool:
        return self._calls.empty()

    def later(self, function: Callable[Arguments, object]) -> Callable[Arguments, None]:
        """A version of the function that any thread, or a signal handler, may call."""

        def post(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
            self._calls.put(lambda: function(*args, **kwargs))

        return post

    def run_next(self, timeout_s: float) -> None:
        call: Callable[[], object] | None = None
        with suppress(queue.Empty):
            call = self._calls.get(timeout=timeout_s)
        if call:
            call()
