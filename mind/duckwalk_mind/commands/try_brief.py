"""Show the brief that a conversation would leave.

Reads lines of {"breadcrumb": {"error", "diff"} or null, "said": [you, duck, you, ...]} on standard input.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.commands.options import add_profile

EXAMPLE = """echo '{"said": ["It is not the cache. I will print the headers."]}' | duckwalk try brief"""


def configure(parser: ArgumentParser) -> None:
    add_profile(parser)


def run(arguments: Namespace) -> None:
    from duckwalk.messages import brief_fields
    from duckwalk_mind.commands.said import answer_conversations

    answer_conversations(arguments.profile, lambda mind, breadcrumb, turns: brief_fields(mind.brief(breadcrumb, turns)))
