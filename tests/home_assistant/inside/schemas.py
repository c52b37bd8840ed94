"""Run by Home Assistant's Python: holds the discovery message on standard input to its schemas."""

import asyncio
import json
import sys
import tempfile
from importlib import import_module

from homeassistant import core
from homeassistant.components.mqtt.schemas import DEVICE_DISCOVERY_SCHEMA


async def main(folder, message):
    core.HomeAssistant(folder)  # templates are checked against the running one
    DEVICE_DISCOVERY_SCHEMA(message)
    for name, component in message["components"].items():
        platform = component.pop("platform").replace("device_automation", "device_trigger")
        if component:
            module = import_module(f"homeassistant.components.mqtt.{platform}")
            schema = module.TRIGGER_DISCOVERY_SCHEMA if platform == "device_trigger" else module.DISCOVERY_SCHEMA
            # It drops a key that it does not know, and says nothing.
            dropped = component.keys() - schema(component | {"device": message["device"]}).keys()
            assert not dropped, f"{name}: {dropped}"
            print(name)


with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(main(scratch, json.load(sys.stdin)))
