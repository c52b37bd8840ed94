"""Measure speed and memory on this machine.

It times the shell hook, the idle agent, a breadcrumb in a very large repository and the reading of a very large log,
all in a scratch folder. It takes about two minutes. Run nothing else meanwhile.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_json

EXAMPLE = "duckwalk bench --json"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="a small repository and a short watch, for a rough idea")
    add_json(parser)


def run(arguments: Namespace) -> None:
    import sys
    import tempfile
    from pathlib import Path

    from duckwalk.json_lines import print_json
    from duckwalk.text import aligned
    from duckwalk_lab.bench.desk import measure_desk

    files, idle_s = (500, 3) if arguments.quick else (100_000, 60)
    with tempfile.TemporaryDirectory(prefix="duckwalk-") as folder:
        desk = measure_desk(Path(folder), files, idle_s, lambda line: print(line, file=sys.stderr))
    if arguments.json:
        print_json({"desk": desk})
        return
    table = [
        ("", "measured", "budget"),
        *((f"the hook, at a {shell} prompt", f"{ms:.2f} ms", "5 ms") for shell, ms in desk.hook_ms.items()),
        ("the idle agent's memory (RSS)", f"{desk.idle_rss_mib:.0f} MiB", "80 MiB"),
        ("the idle agent's share of a core", f"{desk.idle_cpu_percent:.2f}%", "0.5%"),
        (f"a breadcrumb, among {files:,} files", f"{desk.breadcrumb_s:.2f} s", "1 s"),
        (f"the failure in a {desk.log_mb} MB log", f"{desk.log_s:.2f} s", "3 s"),
    ]
    print("\n".join(aligned(table)))
