"""What an answer leaves in the repository: a checklist in TASKS.md, and an entry in the history file.

The checklist's opening mark holds the hash of what the duck wrote. While that still matches, the section is the duck's,
and the next checklist takes its place. One tick or one word makes it the user's, and it is never touched again.
"""

import hashlib
import re
from datetime import datetime

from duckwalk_agent.desk.answering.answer import Answer
from duckwalk_agent.desk.markdown import inline

_TITLE_CHARACTERS = 120
_HISTORY_HEADING = "# Asked of the duck\n\n<!-- duckwalk history, version 1 -->\n"
_SECTION = re.compile(
    r"^<!-- duckwalk checklist, version 1, (\w+) -->\n((?:(?!<!-- duckwalk checklist).*\n)*?)<!-- duckwalk end -->$",
    re.MULTILINE,
)


def with_checklist(tasks: str, asked: str, answer: Answer) -> str:
    steps = [f"- [ ] {inline(step)}" for step in answer.checklist]
    body = "\n".join([f"## {_title(asked)}", "", inline(answer.question), "", *steps, ""])
    opening = f"<!-- duckwalk checklist, version 1, {_digest(body)} -->"
    section = f"{opening}\n{body}<!-- duckwalk end -->"
    if opening in tasks:
        return tasks
    if ours := next((match for match in _SECTION.finditer(tasks) if match[1] == _digest(match[2])), None):
        return tasks[: ours.start()] + section + tasks[ours.end() :]
    gap = "\n" * (2 - min(2, len(tasks) - len(tasks.rstrip("\n")))) if tasks else ""
    return f"{tasks}{gap}{section}\n"


def with_entry(history: str, asked: str, answer: Answer, now: float) -> str:
    places = [f"- {inline(f'{place.file}:{place.line}, {place.why}')}" for place in answer.places]
    heading = f"## {datetime.fromtimestamp(now):%Y-%m-%d %H:%M}: {_title(asked)}"
    return (
        "\n".join([history or _HISTORY_HEADING, heading, "", inline(answer.question), "", *places]).rstrip("\n") + "\n"
    )


def _title(asked: str) -> str:
    return inline(asked[:_TITLE_CHARACTERS] + "…" * (len(asked) > _TITLE_CHARACTERS))


def _digest(body: str) -> str:
    return hashlib.sha256(body.encode(errors="replace")).hexdigest()[:12]
