"""Notice walks: the entry that a spoken note becomes, and the missions."""

from duckwalk_mind.noticing.noticer import Noticer, load_noticer, remembered

__all__ = ["Noticer", "load_noticer", "remembered"]
