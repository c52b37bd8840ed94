"""Show what is left of a text once its secrets are taken out.

Reads lines of {"text": ...} on standard input.
"""

from argparse import ArgumentParser, Namespace

EXAMPLE = """echo '{"text": "export API_KEY=hunter2"}' | duckwalk try redact"""


def configure(parser: ArgumentParser) -> None:
    """It has no arguments."""


def run(arguments: Namespace) -> None:
    import msgspec

    from duckwalk.json_lines import answer_each
    from duckwalk.redaction.rules import redact

    class Line(msgspec.Struct):
        text: str

    answer_each(Line, lambda line: Line(redact(line.text)), '{"text": "..."}')
