"""`ask` with no question: a talk at the desk, with the hint ladder, a patience meter, and ways to end it."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from duckwalk.errors import DuckWalkError
from duckwalk.messages import Breadcrumb, Turn
from duckwalk.text import aligned, one_line
from duckwalk_agent.desk.answering.display import show_checklist, show_findings
from duckwalk_agent.desk.answering.reading import Shown
from duckwalk_agent.desk.cases.exports import as_markdown
from duckwalk_agent.desk.cases.making import found_cause, make_case, stated_cause
from duckwalk_agent.desk.cases.store import keep_case
from duckwalk_agent.desk.gate import FOLDER, TASKS, Gate
from duckwalk_agent.desk.hunting.evidence import Failure, checked_question
from duckwalk_agent.desk.screen import Style, busy, read_turn, say, warn
from duckwalk_agent.desk.visit import Visit, topic
from duckwalk_mind.asking.guard import Fault
from duckwalk_mind.asking.knowledge import PATIENCE, take_stock
from duckwalk_mind.asking.planner import LADDER
from duckwalk_mind.vocabulary import SUBSTANTIAL, Act, Move, Response
from duckwalk_mind.wording import SEANCES

_BLABBING = (Fault.LEAK, Fault.INSTRUCTION, Fault.LEADING)
_WEAK = ("none", "words")
"""Grounds that what is said next may better."""
_HUNTED_SENTENCES = 6
_HANDED_OVER_TURNS = 20
_HANDED_OVER_CHARACTERS = 1000
"""Of each turn, so that the breadcrumb stays small."""
_A_STALL = "I need help."
_HELP = (
    ("/hint", "the next step of the hint ladder"),
    ("/look [WORDS]", "hunt again, in the code as it is now"),
    ("/explain", "the likely cause, never a patch"),
    ("/walk", "take this conversation outside"),
    ("/solved [CAUSE]", "keep the case, and its flashcard"),
    ("/seance [VOICE]", f"{', '.join(SEANCES)}, or none"),
    ("/quit", "leave; so does Ctrl-D"),
)


class Talk:
    def __init__(self, visit: Visit, failure: Failure, seance: str) -> None:
        self._visit, self._failure, self._seance = visit, failure, seance
        self._look = visit.look("", failure)
        self._turns: list[Turn] = []
        self._grounds, self._is_over = "none", False
        self._handover: Breadcrumb | None = None

    def hold(self) -> Breadcrumb | None:
        """What goes outside, if it ends in /walk."""
        commands: dict[str, Callable[[str], None]] = {
            "hint": lambda _: self._hear(_A_STALL),
            "look": self._look_again,
            "explain": self._explain,
            "walk": self._walk,
            "solved": self._solved,
            "seance": self._summon,
            "séance": self._summon,
            "help": lambda _: print("\n".join(f"  {line}" for line in aligned(_HELP))),
            "quit": self._quit,
            "exit": self._quit,
        }
        self._open()
        while not self._is_over and (typed := read_turn()) is not None:
            name, _, rest = typed.removeprefix("/").partition(" ")
            try:
                if typed.startswith("/") and name.isalpha():
                    commands.get(name.lower(), _no_command)(rest.strip())
                elif typed:
                    self._hear(checked_question(typed))
            except DuckWalkError as error:
                warn(str(error))
        return self._handover

    def _open(self) -> None:
        if self._seance:
            self._summon(self._seance)
        say(self._line("welcome"), Style.DIM)
        if self._look.findings.failure.excerpt and not self._look.findings.needs_more:
            say(f"From {self._look.findings.failure.origin}: {topic(self._look.findings)}", Style.DIM)
            self._answer("")
        else:
            self._show(Turn("", self._line("opening"), Move.OBSERVED))

    def _hear(self, heard: str) -> None:
        """It hunts when an error is pasted, and on whatever is said about the work until it has a firm lead."""
        visit = self._visit
        if "\n" in heard:
            look = visit.look("", pasted := Failure.first_in(heard, "the error that you pasted"))
            if look.findings.troubles:
                self._look, self._failure = look, pasted
                return self._answer(topic(look.findings))
            heard = one_line(heard)
        said = visit.duck.conversation(self._look.findings, [*self._turns, Turn(heard)]).said
        telling = [line for line in said if line.act in SUBSTANTIAL]
        if self._grounds in _WEAK and telling and telling[-1].turn == len(self._turns):
            look = visit.look(" ".join(line.text for line in telling[-_HUNTED_SENTENCES:]), self._failure)
            if not look.findings.needs_more and look.findings.grounds != self._grounds:
                self._look = look
                return self._answer(heard)
        with busy("thinking"):
            turn = visit.duck.follow_up(self._with(heard))
        return self._show(turn)

    def _with(self, heard: str) -> Shown:
        return Shown(self._look.findings, self._look.excerpts, [*self._turns, Turn(heard)])

    def _answer(self, heard: str) -> None:
        answer, turn, _ = self._visit.answer(self._with(heard), explain=False)
        show_findings(answer)
        show_checklist(answer.checklist, TASKS * (TASKS in self._visit.note(self._look.findings, answer)))
        self._grounds = self._look.findings.grounds
        self._show(turn)

    def _show(self, turn: Turn) -> None:
        if turn.fallback and turn.fallback not in (earlier.fallback for earlier in self._turns):
            warn(f"The questions are prepared ones: {turn.fallback}")
        self._turns.append(turn)
        if turn.move in (Response.WAIT, Response.NOTE, Response.FINISH):
            return say(self._line(turn.move), Style.DIM)
        wording, meter = self._visit.wording, "candle" if self._seance else "meter"
        known = take_stock(self._visit.duck.conversation(self._look.findings, self._turns), self._visit.mind.english)
        print()
        if set(turn.blocked) & set(_BLABBING):
            say(wording.line(f"{meter}.stamp"), Style.STAMP)
        begged = known.patience if Act.BEG in turn.acts else None
        say(self._visit.mind.voices.voiced(turn.reply, self._seance, len(known.moves) - 1, begged), Style.DUCK)
        gauge, mood = (
            wording.all(f"{meter}.{key}")[: PATIENCE + 1 - known.patience][-1] for key in ("gauges", "moods")
        )
        rung = f", hint {known.stalls} of {len(LADDER)}" if 0 < known.stalls <= len(LADDER) else ""
        return say(f"{gauge} {mood}{rung}", Style.DIM)

    def _look_again(self, words: str) -> None:
        words = checked_question(words)
        self._look = self._visit.look(words or self._look.findings.question, self._failure)
        self._answer(words)

    def _explain(self, _: str) -> None:
        answer = self._visit.answer(self._look, explain=True)[0]
        say(f"Likely cause: {answer.cause}")

    def _summon(self, name: str) -> None:
        if name.lower() not in (*SEANCES, "", "none", "off"):
            raise DuckWalkError(f"No such spirit answers. Call one of: {', '.join(SEANCES)}.")
        self._seance = name.lower() if name.lower() in SEANCES else "" if name or self._seance else SEANCES[0]
        say(self._visit.mind.voices.arrival(self._seance) if self._seance else self._line("departs"), Style.BOLD)

    def _walk(self, _: str) -> None:
        """The last question goes unanswered, and may need a screen, so the duck will ask another outside."""
        turns = [
            replace(turn, heard=turn.heard[:_HANDED_OVER_CHARACTERS]) for turn in self._turns[-_HANDED_OVER_TURNS:]
        ]
        earlier = [*turns[:-1], Turn(turns[-1].heard, acts=turns[-1].acts)]
        self._handover = replace(self._look.findings.breadcrumb, earlier=tuple(earlier), seance=self._seance)
        self._is_over = True

    def _solved(self, said: str) -> None:
        visit, breadcrumb = self._visit, self._look.findings.breadcrumb
        brief = visit.mind.brief(breadcrumb, self._turns)
        cause = found_cause(brief)
        if not said:
            say(self._line("cause"), Style.DUCK)
            say(visit.wording.line("lines.offer", cause=cause.text) if cause else "", Style.DIM)
            said = read_turn() or ""
        cause = cause if cause and not said else stated_cause(said, visit.mind.english)
        case = keep_case(visit.laptop.store, make_case(breadcrumb, self._turns, brief, cause, time.time()))
        self._is_over = True
        say(f"Case {case.number} is closed: {case.cause}", Style.BOLD)
        Gate(visit.root).replace(name := f"{FOLDER}/cases/{case.number}.md", as_markdown([case]))
        say(f"Its file is {name}. For its flashcard: duckwalk ask --export anki", Style.DIM)

    def _quit(self, _: str) -> None:
        self._is_over = True

    def _line(self, key: str) -> str:
        return self._visit.wording.line(f"lines.{key}")


def _no_command(_: str) -> None:
    say("That is no command. /help lists them.", Style.DIM)
