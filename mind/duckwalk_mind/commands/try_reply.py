"""Show what the duck would ask next.

Reads lines of {"breadcrumb": {"error", "diff"} or null, "said": [you, duck, you, ...]} on standard input.
An empty `said` gets the opening question. An empty reply is silence, as after "let me think".
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_profile

EXAMPLE = """echo '{"breadcrumb": null, "said": ["The login test only fails in CI."]}' | duckwalk try reply"""


def configure(parser: ArgumentParser) -> None:
    add_profile(parser)


def run(arguments: Namespace) -> None:
    from duckwalk_mind.commands.said import answer_conversations

    answer_conversations(arguments.profile, lambda mind, breadcrumb, turns: mind.reply(breadcrumb, turns))
