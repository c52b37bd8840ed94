"""Run by Home Assistant's Python: starts it on a config folder, and answers a line of JSON with a line of JSON.

It is Home Assistant's own start-up, without the frontend and the other integrations that it always loads.
"""

import asyncio
import json
import logging
import sys

from homeassistant import bootstrap, config, core, loader
from homeassistant.const import __version__
from homeassistant.helpers import device_registry, entity_registry
from homeassistant.helpers.json import json_dumps


async def answer(hass, calls, question, *details):
    match question, *details:
        case ("version",):
            return __version__
        case ("states",):
            return {state.entity_id: state.as_dict() for state in hass.states.async_all()}
        case ("calls",):
            return calls
        case ("devices",):
            entities = entity_registry.async_get(hass).entities.values()
            return {
                device.id: [entity.entity_id for entity in entities if entity.device_id == device.id]
                for entry in hass.config_entries.async_entries("mqtt")
                for device in device_registry.async_entries_for_config_entry(
                    device_registry.async_get(hass), entry.entry_id
                )
            }
        case "call", service, fields:
            return await hass.services.async_call(*service.split("."), fields, blocking=True)
        case "add", domain, fields:
            form = await hass.config_entries.flow.async_init(domain, context={"source": "user"})
            done = await hass.config_entries.flow.async_configure(form["flow_id"], fields)
            return done.get("errors") or done["type"]


async def main(folder):
    logging.basicConfig(level=logging.WARNING)
    bootstrap.DEFAULT_INTEGRATIONS.clear()
    hass, calls = core.HomeAssistant(folder), []
    loader.async_setup(hass)
    hass.config.skip_pip = True
    for event in ("call_service", "automation_triggered"):
        hass.bus.async_listen(event, core.callback(lambda heard: calls.append(dict(heard.data))))
    assert await bootstrap.async_from_config_dict(await config.async_hass_config_yaml(hass), hass)
    await hass.async_start()
    while line := await asyncio.to_thread(sys.stdin.readline):
        print(json_dumps(await answer(hass, calls, *json.loads(line))), flush=True)
    await hass.async_stop()


asyncio.run(main(sys.argv[1]))
