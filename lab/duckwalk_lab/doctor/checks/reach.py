"""Whether the duck, Home Assistant and the traces' receiver are in touch with this laptop. Only it imports this."""

import logging

from msgspec.structs import replace

from duckwalk.link.network.lan import lan_addresses
from duckwalk.link.network.mdns import ask_for_laptop
from duckwalk.link.network.session import RIGHTS_REMEDY
from duckwalk.link.network.ways import way_to_broker
from duckwalk.link.topics import Topics
from duckwalk.tracing import receiver_url
from duckwalk_agent.broker.access import access_for_duck
from duckwalk_agent.broker.certificate import FILE_NAME
from duckwalk_agent.home_assistant.discovery import discovery_topic
from duckwalk_agent.nudging.explanation import AgentView
from duckwalk_agent.storage.memory import recall
from duckwalk_lab.doctor.checks.broker import cause_of, firewall_remedy, hears, let_in
from duckwalk_lab.doctor.checks.stores import reading
from duckwalk_lab.doctor.findings import Finding, Verdict
from duckwalk_lab.doctor.visit import Visit

_NO_AGENT = Finding(Verdict.UNCHECKED, "The agent is not running.")
_NO_DUCK = Finding(Verdict.ABSENT, "No duck is paired.")
_RECEIVER_S = 3
_MEANINGS = {
    "newer": "Upgrade DuckWalk here: the duck's is newer.",
    "stranger": "A duck with other keys sends here. If it is yours, run: duckwalk pair",
}


def network(visit: Visit) -> Finding:
    """The broker as the duck reaches it, though from here no firewall is in the way."""
    link, keys, folders = visit.config.link, visit.keys[0], visit.engines.folders
    if not keys.is_paired:
        return _NO_DUCK
    if not link.broker:
        if not visit.is_running:
            return _NO_AGENT
        if not lan_addresses(link.pinned_address):
            remedy = "Change or remove `listen` under [link]." if link.pinned_address else "Join the duck's Wi-Fi."
            return Finding(Verdict.WARNING, "The agent's broker is on no network that a duck could reach.", remedy)
        if not (folders.config / FILE_NAME).exists():
            return Finding(Verdict.FAILED, f"{folders.config / FILE_NAME} is gone.", "Run: duckwalk pair")
    way = way_to_broker(link, replace(keys, broker=(access := access_for_duck(link, folders))), "duck")
    try:
        hears(way, Topics(keys.duck, "duck").incoming, Topics(keys.duck, "duck").peer_presence)
    except OSError as error:
        remedy = "Have it listen beyond loopback, or set `duck_broker` under [link]." * bool(link.broker)
        detail = f"The duck cannot reach {way.name}: {cause_of(error)}."
        return Finding(Verdict.FAILED, detail, remedy or "Restart the agent, and read its log.")
    if link.broker:
        return let_in(way, "The duck's login is")
    detail = f"The broker takes TLS at {', '.join(host for host, _ in access.addresses)}, port {link.port}"
    if not ask_for_laptop(keys, link.pinned_address):
        return Finding(Verdict.WARNING, f"{detail}, but mDNS does not find it.", firewall_remedy(link.port))
    return Finding(Verdict.OK, f"{detail}, and mDNS finds it.")


def duck(visit: Visit) -> Finding:
    if not visit.is_running:
        return _NO_AGENT
    if (view := _view(visit)).duck_online:
        return Finding(Verdict.OK, f"It is connected {view.route}.")
    if not visit.keys[0].is_paired:
        return _NO_DUCK
    link = visit.config.link
    remedy = f"Switch it on, and bring it in range. {firewall_remedy(link.port) * (not link.broker)}".strip()
    return Finding(Verdict.WARNING, "It is not connected.", remedy)


def dropped(visit: Visit) -> Finding:
    if not visit.is_running:
        return _NO_AGENT
    if not (counts := {why: count for why, count in _view(visit).dropped.items() if why != "repeat"}):
        return Finding(Verdict.OK, "No message has been dropped, but for repeats.")
    detail = f"Since the agent started: {', '.join(f'{count} {why}' for why, count in counts.items())}."
    otherwise = f"Something else publishes to the duck's topics. {RIGHTS_REMEDY}"
    return Finding(Verdict.WARNING, detail, next((_MEANINGS[why] for why in counts if why in _MEANINGS), otherwise))


def home_assistant(visit: Visit) -> Finding:
    link, config, keys = visit.config.link, visit.config.home_assistant, visit.keys[0]
    if not config.enabled:
        return Finding(Verdict.ABSENT, "`enabled` under [home_assistant] turns it off.")
    if not link.broker:
        return Finding(Verdict.ABSENT, "It is not joined.", "To join it, set `broker` under [link] to its broker.")
    if not visit.is_running:
        return _NO_AGENT
    try:
        is_announced = hears(way_to_broker(link, keys, "laptop"), topic := discovery_topic(config.prefix, keys.duck))
    except OSError:
        return Finding(Verdict.UNCHECKED, "The broker is out of reach.")
    if is_announced:
        return Finding(Verdict.OK, f"The device is announced at {topic}.")
    return Finding(Verdict.FAILED, f"The broker has nothing at {topic}.", RIGHTS_REMEDY)


def tracing(visit: Visit) -> Finding:
    if not receiver_url(config := visit.config.tracing):
        return Finding(Verdict.ABSENT, "It is off.", "To see spans, set `endpoint` under [tracing].")
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace.export import SpanExportResult

    logging.getLogger("opentelemetry").setLevel(logging.CRITICAL)  # its lines quote the address, which may hold a key
    exporter = OTLPSpanExporter(receiver_url(config), headers=config.header_fields or None, timeout=_RECEIVER_S)
    if exporter.export([]) is SpanExportResult.SUCCESS:
        return Finding(Verdict.OK, "The receiver takes an empty batch of spans.")
    remedy = "Start it, or correct `endpoint` and `headers` under [tracing]. OTLP over HTTP is often on port 4318."
    return Finding(Verdict.FAILED, "The receiver cannot be reached, or refuses us.", remedy)


def _view(visit: Visit) -> AgentView:
    with reading(visit.engines.folders.state / "laptop.db") as store:
        return recall(store, AgentView)
