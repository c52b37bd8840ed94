"""What a drill or a soak found."""

from dataclasses import asdict, dataclass, field

from duckwalk.json_lines import print_json


class CannotRun(Exception):
    """Not on this machine. The argument is the reason, and the remedy."""


@dataclass
class Verdict:
    name: str
    checks: dict[str, bool] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)
    skipped: str = ""
    took_s: float = 0

    @property
    def outcome(self) -> str:
        return "skipped" if self.skipped else "passed" if self.checks and all(self.checks.values()) else "failed"

    def check(self, claim: str, holds: object) -> None:
        self.checks[claim] = bool(holds) and self.checks.get(claim, True)

    def show(self, as_json: bool) -> None:
        if as_json:
            return print_json({"name": self.name, "outcome": self.outcome} | asdict(self))
        lines = [f"{self.name}: {self.outcome}. {self.skipped}" if self.skipped else f"{self.name}: {self.outcome}"]
        lines += [f"  {'ok    ' if holds else 'FAILED'}  {claim}" for claim, holds in self.checks.items()]
        lines += [f"          {name} = {figure:g}" for name, figure in self.figures.items()]
        return print("\n".join(lines))
