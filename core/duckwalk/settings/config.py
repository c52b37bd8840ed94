"""The one config file, `config.toml`. docs/configuration.md describes each setting."""

import re
from datetime import time
from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from duckwalk.errors import DuckWalkError
from duckwalk.settings.folders import Folders
from duckwalk.settings.home_assistant_config import HomeAssistantConfig
from duckwalk.settings.link_config import LinkConfig
from duckwalk.settings.toml_files import flattened, read_toml, refuse_unknown
from duckwalk.settings.tracing_config import TracingConfig

CONFIG_FILE = "config.toml"
Minutes = Annotated[float, Meta(gt=0, le=1440)]
Pin = Annotated[int, Meta(ge=0, le=27)]
_CHOICES = {
    "mind.profile": "auto, zero2, pi5 or laptop",
    "mind.seance": "cobol, fortran, pascal, basic or algol",
    "walk.notice": '"auto", "never" or "always"',
}
_PLAIN_WORDS = {
    "`str`": "text in quotes",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list in square brackets",
    "`str | array`": "text in quotes, or a list of them in square brackets",
    "`int | null`": "a whole number",
    " - at ": ", for ",
}


class WalkConfig(Struct, frozen=True):
    wait_for_walking: bool = True
    walking_wait_min: Minutes = 10
    wrap_up_min: Minutes = 30
    answer_within_s: Annotated[float, Meta(ge=2, le=120)] = 4
    barge_in: bool = True
    wake_word: bool = False
    notice: Literal["auto", "never", "always"] = "auto"
    name: Annotated[str, Meta(max_length=100)] = ""


class BodyConfig(Struct, frozen=True):
    button_pin: Pin = 17
    buzzer_pin: Pin = 27
    light_pin: Pin = 22
    i2c_bus: Annotated[int, Meta(ge=0)] = 1
    microphone: str | tuple[str, ...] = ""
    speaker: str | tuple[str, ...] = ""

    def __post_init__(self) -> None:
        if len({self.button_pin, self.buzzer_pin, self.light_pin}) < 3:
            raise ValueError("the button, the buzzer and the light each need a pin of their own")


class MindConfig(Struct, frozen=True):
    profile: Literal["auto", "zero2", "pi5", "laptop"] = "auto"
    language: str = "en"
    hearing: str = ""
    voice: str = ""
    model: str = ""
    server_model: str = ""
    allow_remote_server: bool = False
    seance: Literal["", "cobol", "fortran", "pascal", "basic", "algol"] = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"auto|[a-z]{2,3}", self.language_code):
            raise ValueError('`mind.language` should be a code like "en" or "de", or "auto"')

    @property
    def language_code(self) -> str:
        """Without its region: "pt-BR" and "pt_BR.UTF-8" are "pt"."""
        return re.split("[-_]", self.language.strip().lower())[0] or "en"


class AgentConfig(Struct, frozen=True):
    nudge_score: Annotated[float, Meta(gt=0, le=1)] = 0.65
    cooldown_min: Minutes = 30
    daily_nudges: Annotated[int, Meta(ge=0)] = 6
    long_sit_min: Annotated[float, Meta(ge=0, le=1440)] = 150
    quiet_hours: str = ""
    exclude: tuple[str, ...] = ()
    ntfy_url: str = ""
    ntfy_token: str = ""
    activitywatch_port: Annotated[int, Meta(ge=0, le=65535)] | None = None

    def __post_init__(self) -> None:
        _spans(self.quiet_hours)
        if self.ntfy_url and not re.fullmatch(r"(?i)https?://[^\s/@]+(?:/[\w.-]+)+", self.ntfy_url.strip()):
            raise ValueError("`agent.ntfy_url` should be like https://ntfy.example.org/topic")

    def is_quiet(self, clock: time) -> bool:
        spans = _spans(self.quiet_hours)
        return any(start <= clock < end if start < end else not end <= clock < start for start, end in spans)


@cache
def _spans(text: str) -> list[tuple[time, time]]:
    """ "22:00-07:00, 12-13" or "10pm to 7am". A span may cross midnight."""

    def clock(written: str) -> time:
        if not (match := re.fullmatch(r"(2[0-4]|[01]?\d)(?:[:.]([0-5]\d))? ?(?:([ap])\.?m\.?)?", written.strip())):
            raise ValueError("`agent.quiet_hours` should be like 22:00-07:00")
        return time(int(match[1]) % 12 + 12 * (match[3] == "p") if match[3] else int(match[1]) % 24, int(match[2] or 0))

    spans = [re.sub(r"–|—|\bto\b", "-", span).partition("-") for span in re.split("[,;]", text.lower()) if span.strip()]
    return [(clock(start), clock(end)) for start, _, end in spans]


class Config(Struct, frozen=True):
    link: LinkConfig = LinkConfig()
    walk: WalkConfig = WalkConfig()
    body: BodyConfig = BodyConfig()
    mind: MindConfig = MindConfig()
    agent: AgentConfig = AgentConfig()
    home_assistant: HomeAssistantConfig = HomeAssistantConfig()
    tracing: TracingConfig = TracingConfig()


def load_config(folders: Folders) -> Config:
    path = folders.config / CONFIG_FILE
    table = read_toml(path)
    refuse_unknown(flattened(table), flattened(msgspec.to_builtins(Config())), path)
    for section, name in (setting.split(".") for setting in _CHOICES):
        if isinstance(choice := table.get(section, {}).get(name), str):
            table[section][name] = choice.strip().lower()
    if isinstance(folder := table.get("agent", {}).get("exclude"), str):
        table["agent"]["exclude"] = [folder]
    try:
        return msgspec.convert(table, Config, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace("$.", "")
        for jargon, plain in _PLAIN_WORDS.items():
            cause = cause.replace(jargon, plain)
        cause = next((f"`{name}` should be {any_}" for name, any_ in _CHOICES.items() if name in cause), cause)
        raise DuckWalkError(f"Bad setting in {path}: {cause}. Correct it, or remove it for the default.") from None
