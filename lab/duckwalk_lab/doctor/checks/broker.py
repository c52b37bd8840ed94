"""Whether the broker lets us in, by the link's own code. Nothing is published, so nobody takes us for an end."""

import secrets
from contextlib import closing

from duckwalk.link.keys import Keys
from duckwalk.link.network.session import RIGHTS_REMEDY, join
from duckwalk.link.network.ways import Way, way_to_broker
from duckwalk.link.topics import Topics
from duckwalk.settings.link_config import is_loopback
from duckwalk_lab.doctor.findings import Finding, Verdict
from duckwalk_lab.doctor.visit import Visit

_RETAINED_S = 0.5
"""A broker sends what it has retained right behind its answer to the subscription."""


def broker(visit: Visit, keys: Keys) -> Finding:
    topics, way = Topics(keys.duck, visit.end), way_to_broker(visit.config.link, keys, visit.end)
    try:
        is_heard = hears(way, topics.incoming, topics.peer_presence, topics.presence)
    except OSError as error:
        return _out_of_reach(visit, keys, f"Cannot reach {way.name}: {cause_of(error)}.")
    if visit.is_running and not is_heard:
        return Finding(Verdict.FAILED, f"Nothing under {topics.under('#')} gets through {way.name}.", RIGHTS_REMEDY)
    return let_in(way, "We are")


def hears(way: Way, *topics: str) -> bool:
    """Whether any of them has a retained message. Raises OSError if it is out of reach, and any refusal."""
    client_id = f"dw-doctor-{secrets.token_hex(6)}"
    try:
        session = join(way, client_id)
    except OSError:
        session = join(way, client_id)  # only a second try looks in mDNS
    with closing(session):
        session.subscribe(topics)
        is_heard = session.wait(lambda: bool(session.heard), _RETAINED_S)
        session.leave()
    return is_heard


def let_in(way: Way, subject: str) -> Finding:
    detail = f"{subject} let in by {way.name}"
    if way.tls:
        return Finding(Verdict.OK, f"{detail}, with TLS.")
    if way.logins[0].password and not all(is_loopback(host) for host, _ in way.places.addresses()):
        remedy = "Give the broker a certificate, and start `broker` under [link] with mqtts://"
        return Finding(Verdict.WARNING, f"{detail}, but the password crosses the network in the clear.", remedy)
    return Finding(Verdict.OK, f"{detail}.")


def cause_of(error: OSError) -> str:
    return (error.strerror or ("no answer" if isinstance(error, TimeoutError) else "it hung up")).lower()


def firewall_remedy(port: int) -> str:
    return f"Let TCP {port} and UDP 5353 through the laptop's firewall, and see that the Wi-Fi lets its clients meet."


def _out_of_reach(visit: Visit, keys: Keys, detail: str) -> Finding:
    link = visit.config.link
    if keys.broker and not keys.broker.url:
        port = keys.broker.addresses[0][1] if keys.broker.addresses else link.port
        remedy = f"Wake the laptop, put it on this network, and run `duckwalk doctor` there. {firewall_remedy(port)}"
        return Finding(Verdict.FAILED, detail, remedy)
    if keys.broker or link.broker:
        setting = "`duck_broker` under [link] on the laptop" if keys.broker else "`broker` under [link]"
        remedy = f"Check the network, that the broker runs and listens beyond loopback, and {setting}."
        return Finding(Verdict.FAILED, detail, remedy)
    if visit.machine.is_pi:
        remedy = "On the laptop, run: duckwalk pair"
        return Finding(Verdict.WARNING, "None is set, so no nudge comes and no walk is delivered.", remedy)
    return Finding(Verdict.ABSENT, "None is set, and the agent's own is not running.", "`duckwalk setup` starts it.")
