"""The [home_assistant] section of the config."""

from msgspec import Struct


class HomeAssistantConfig(Struct, frozen=True):
    enabled: bool = True
    share_brief: bool = False
