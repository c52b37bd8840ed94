"""Run the laptop agent.

It watches your commands, saves and tests, nudges you when you are stuck, and writes the brief of each walk. Unless
the config names a broker, it runs its own. `duckwalk setup` makes it start by itself.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_events, add_profile

EXAMPLE = "duckwalk agent"


def configure(parser: ArgumentParser) -> None:
    add_profile(parser)
    add_events(parser)


def run(arguments: Namespace) -> None:
    import sys

    from duckwalk.reports import Report, reporter, until_stopped
    from duckwalk_agent.assembly import run_agent
    from duckwalk_agent.laptop import this_laptop

    log = reporter(arguments.events)

    def report(news: Report) -> None:
        log(news)
        # A terminal has someone in front of it. Anything else is a log, and speech stays out of logs.
        if news.event == "brief" and not arguments.events and sys.stdout.isatty():
            print(f"\n{news.content['shown']}\n")

    with this_laptop() as laptop:
        run_agent(laptop, arguments.profile, report, until_stopped())
