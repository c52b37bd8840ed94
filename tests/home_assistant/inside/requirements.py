"""Run by Home Assistant's Python: prints what the integrations of the trial need, which it would install by itself."""

import json
from importlib.resources import files

for domain in ("mqtt", "local_calendar", "network", "hassio"):
    manifest = json.loads((files("homeassistant") / "components" / domain / "manifest.json").read_text())
    print(*manifest.get("requirements", []), sep="\n")
