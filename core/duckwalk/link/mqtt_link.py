"""Puts a link together from the keys, the config and the mailbox."""

from pathlib import Path

from duckwalk.link.keys import load_keys
from duckwalk.link.link import Link
from duckwalk.link.mailbox import Mailbox
from duckwalk.link.topics import End, Topics
from duckwalk.link.transport import MqttTransport
from duckwalk.settings.config import LinkConfig


def mqtt_link(end: End, mailbox: Mailbox, config_folder: Path, config: LinkConfig) -> Link:
    keys = load_keys(config_folder)
    topics = Topics(keys.duck, end)
    return Link(mailbox, keys, topics, MqttTransport(config, topics))
