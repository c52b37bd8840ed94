"""Run the laptop agent.

It scores the commands that go through `duckwalk run`, nudges the duck, and writes the brief of each walk. Unless
the config names a broker, it runs its own.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_events, add_profile

EXAMPLE = "duckwalk agent"


def configure(parser: ArgumentParser) -> None:
    add_profile(parser)
    add_events(parser)


def run(arguments: Namespace) -> None:
    import sys
    from contextlib import closing, nullcontext

    from duckwalk.link.mailbox import Mailbox
    from duckwalk.link.mqtt_link import mqtt_link
    from duckwalk.reports import Report, reporter, until_stopped
    from duckwalk.settings.config import load_config
    from duckwalk.settings.folders import Folders
    from duckwalk.storage import only_one
    from duckwalk_agent.agent import Agent
    from duckwalk_agent.broker import embedded_broker
    from duckwalk_agent.store import open_laptop_store

    folders = Folders.from_environment()
    config, log = load_config(folders), reporter(arguments.events)

    def report(news: Report) -> None:
        log(news)
        # A terminal has someone in front of it. Anything else is a log, and speech stays out of logs.
        if news.event == "brief" and not arguments.events and sys.stdout.isatty():
            print(f"\n{news.content['shown']}\n")

    broker = nullcontext() if config.link.broker else embedded_broker(config.link.port)
    with only_one("agent", folders.state), closing(open_laptop_store(folders)) as store, broker:
        link = mqtt_link("laptop", Mailbox(store, "laptop"), folders.config, config.link)
        Agent(link, config.agent, arguments.profile, report).run(until_stopped())
