"""The [home_assistant] section of the config."""

import re

from msgspec import Struct


class HomeAssistantConfig(Struct, frozen=True):
    enabled: bool = True
    discovery_prefix: str = "homeassistant"
    share_brief: bool = False

    def __post_init__(self) -> None:
        if len(self.prefix) > 200 or not re.fullmatch(r"[\w.-]+(/[\w.-]+)*", self.prefix):
            raise ValueError("`home_assistant.discovery_prefix` should be a topic like homeassistant, with no + or #")

    @property
    def prefix(self) -> str:
        return self.discovery_prefix.strip().rstrip("/")
