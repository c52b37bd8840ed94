"""`ask` with a question: one answer, or what giving it would take."""

from msgspec.structs import asdict

from duckwalk.json_lines import print_json
from duckwalk_agent.desk.answering.display import show_checklist, show_findings, show_places
from duckwalk_agent.desk.answering.excerpts import MAX_TOKENS, estimate_tokens, listing
from duckwalk_agent.desk.answering.reading import Shown, opening_request, prompt, tokens_in
from duckwalk_agent.desk.gate import FOLDER, HISTORY, TASKS
from duckwalk_agent.desk.screen import Style, say, warn
from duckwalk_agent.desk.visit import Visit, topic


def enquire(visit: Visit, look: Shown, explain: bool, seance: str, as_json: bool) -> None:
    findings = look.findings
    answer, _, is_cached = visit.answer(look, explain)
    written = visit.note(findings, answer)
    question = visit.mind.voices.voiced(answer.question, seance, 0)
    if as_json:
        more = {"question": question, "asked": topic(findings), "cached": is_cached, "written": written}
        return print_json(asdict(answer) | more | _reading(visit, look))
    say(question, Style.DUCK)
    if answer.needs_more:
        say(visit.wording.line("lines.see_more"))
    show_findings(answer)
    show_checklist(answer.checklist, TASKS if TASKS in written else "")
    if is_cached:
        say("This is from the cache, since the question and the code are the same.", Style.DIM)
    return warn(f"The question is a prepared one: {answer.fallback}") if answer.fallback else None


def dry_run(visit: Visit, look: Shown, as_json: bool) -> None:
    findings, engines, reading = look.findings, visit.engines, _reading(visit, look)
    writes = [*[TASKS] * (not findings.needs_more), HISTORY, f"{FOLDER}/"]
    if as_json:
        plan = {"dry_run": True, "asked": topic(findings), "places": findings.places, "would_write": writes}
        return print_json(plan | reading)
    say("Would point to" if findings.places else "Would ask to see more.", Style.BOLD)
    show_places(findings.places)
    say("Would read" if look.excerpts or findings.failure.excerpt else "", Style.BOLD)
    for one in look.excerpts:
        say(f"{one.file}:{one.first_line}-{one.last_line}, {estimate_tokens(listing(one)):,} tokens", indent=2)
    if findings.failure.excerpt:
        say(f"{findings.failure.origin}, {estimate_tokens(findings.failure.excerpt):,} tokens", indent=2)
    reader = "is shown no code, only the error and names" if engines.language_is_tuned else "would be shown it all"
    say(f"With the instructions, that is about {reading['tokens']:,} tokens of {MAX_TOKENS:,}.", indent=2)
    say(f"{engines.language_name} {reader}.", indent=2)
    say("Would write", Style.BOLD)
    return say(", ".join(writes), indent=2)


def _reading(visit: Visit, look: Shown) -> dict[str, object]:
    messages = prompt(visit.wording, look, opening_request(visit.wording))
    return {
        "read": [{"file": one.file, "first_line": one.first_line, "last_line": one.last_line} for one in look.excerpts],
        "tokens": tokens_in(messages),
        "model": visit.engines.language_name,
    }
