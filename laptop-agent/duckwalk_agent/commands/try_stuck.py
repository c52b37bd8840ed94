"""Score recorded signals, and show where a nudge would have gone out.

Each file is one stretch of work, with a signal a line: {"t", "kind": "run", "ok", "command", "output"},
{"t", "kind": "edit", "file", "added", "removed"} or {"t", "kind": "commit"}. `t` is in Unix seconds. It uses the
default model, and the policy in your config.
"""

from argparse import ArgumentParser, Namespace

EXAMPLE = "duckwalk try stuck monday.jsonl"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE")


def run(arguments: Namespace) -> None:
    from pathlib import Path

    from duckwalk.json_lines import print_json
    from duckwalk.settings.config import load_config
    from duckwalk.settings.folders import Folders
    from duckwalk_agent.signals.commands import Commands
    from duckwalk_agent.stuck.model import default_model
    from duckwalk_agent.stuck.replay import replay
    from duckwalk_agent.stuck.traces import read_stretch

    folders = Folders.from_environment()
    config, commands, model = load_config(folders).agent, Commands(folders.config), default_model()
    for name in arguments.files:
        lines, reason = read_stretch(Path(name)), None
        steps = replay([line.signal(commands) for line in lines], lambda trouble: model.score(trouble.features), config)
        for line, step in zip(lines, steps, strict=True):
            reason = step.nudges[-1].reason if step.nudges else reason
            if line.name == "run":
                t, score = int(line.t) if line.t.is_integer() else line.t, round(step.moment.score, 4)
                print_json({"file": name, "t": t, "score": score, "nudge": reason is not None, "reason": reason})
                reason = None
