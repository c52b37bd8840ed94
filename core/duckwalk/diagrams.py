"""Draws a state machine's table, so that the diagrams in the docs cannot drift from the code."""

from collections.abc import Mapping
from typing import Any


def state_diagram(table: Mapping[Any, Any]) -> str:
    """In Mermaid, from a table of (phase, event): (phase, actions)."""
    arrows: dict[tuple[str, str], list[str]] = {}
    for (phase, event), (reached, _) in table.items():
        arrows.setdefault((phase, reached), []).append(event.replace("_", " "))
    lines = [f"    {phase} --> {reached}: {', '.join(events)}" for (phase, reached), events in arrows.items()]
    return "\n".join(["stateDiagram-v2", *lines])
