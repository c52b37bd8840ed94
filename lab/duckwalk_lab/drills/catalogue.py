"""The drills by name. The first line of each one's docstring is its summary."""

from collections.abc import Callable, Sequence

from duckwalk.errors import DuckWalkError
from duckwalk_lab.drills import clocks, disks, kills, malformed, network
from duckwalk_lab.drills.staging.scene import Scene

Drill = Callable[[Scene], None]

DRILLS: dict[str, Drill] = {
    "model-down": kills.model_down,
    "duck-killed": kills.duck_killed,
    "agent-killed": kills.agent_killed,
    "broker-wiped": network.broker_wiped,
    "offline": clocks.offline,
    "clock-jump": clocks.clock_jump,
    "full-disk": disks.full_disk,
    "corrupt-store": disks.corrupt_store,
    "malformed": malformed.malformed,
    "backlog": network.backlog,
    "return": network.network_returns,
}


def chosen(names: Sequence[str]) -> dict[str, Drill]:
    """With none, all."""
    wanted = ["-".join(name.lower().replace("_", " ").split()) for name in names]
    if unknown := [name for name in wanted if name not in DRILLS]:
        raise DuckWalkError(f"There is no drill {unknown[0][:40]!r}. Give one of: {', '.join(DRILLS)}.")
    return {name: DRILLS[name] for name in wanted or DRILLS}


def summary(drill: Drill) -> str:
    return (drill.__doc__ or "").partition("\n")[0]
