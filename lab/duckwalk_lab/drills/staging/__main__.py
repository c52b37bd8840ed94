"""Runs `duckwalk agent` or `duckwalk duck` as they are, but by the drill's clock, and with its script if it has one."""

import os
import sys
from pathlib import Path
from unittest.mock import patch

from duckwalk_lab.drills.staging.clock import obey_clock

_QUICK_GAP_S = 0.03
"""Nobody presses twice here, so a press need not wait for a second."""


def _follow_script(program: str, home: Path) -> None:
    from duckwalk_lab.drills.staging.script import LINE_FILE, ScriptedEngines, scripted_brief

    if not (home.parent / LINE_FILE).exists():
        return
    if program == "duck":
        patch("duckwalk_firmware.gestures.GAP_S", _QUICK_GAP_S).start()
        patch("duckwalk_models.engines.loading.Engines.configured", ScriptedEngines.configured).start()
    elif "mind.model" not in (home / "config.toml").read_text():
        patch("duckwalk_agent.walks.homecoming.final_brief", scripted_brief).start()


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    obey_clock(Path(os.environ["DUCKWALK_HOME"]))
    _follow_script(sys.argv[1], Path(os.environ["DUCKWALK_HOME"]))
    from duckwalk.cli import main

    sys.exit(main())
