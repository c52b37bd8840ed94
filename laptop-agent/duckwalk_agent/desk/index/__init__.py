"""The index of a repository's code: its files, redacted, with their symbols and TODOs, and a search over them."""

from duckwalk_agent.desk.index.index import Excerpt, Index, Todo, open_index
from duckwalk_agent.desk.index.listing import desk_root
from duckwalk_agent.desk.index.search.ranking import Match
from duckwalk_agent.desk.index.store import Refresh

__all__ = ["Excerpt", "Index", "Match", "Refresh", "Todo", "desk_root", "open_index"]
