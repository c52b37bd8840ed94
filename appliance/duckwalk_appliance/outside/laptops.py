"""The duck's laptops: a link to each, so that none hears another's business."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

from duckwalk.clock import this_instant
from duckwalk.link.keys import Keys, all_keys
from duckwalk.link.link import Link, News
from duckwalk.link.mqtt import MqttTransport
from duckwalk.link.topics import Topics
from duckwalk.link.transport import Roads, Transport
from duckwalk.messages import Amend, Breadcrumb, Forget, Hello, Message, Walk
from duckwalk.reports import Report, Reporter
from duckwalk.settings.link_config import LinkConfig
from duckwalk.storage.damage.store import SYMPTOMS
from duckwalk_appliance.duck import Duck
from duckwalk_appliance.outside.bluetooth import bluetooth_roads
from duckwalk_appliance.outside.home_assistant import Dashboard
from duckwalk_appliance.speaking.volume import Volume
from duckwalk_appliance.storage.journal import Journal
from duckwalk_appliance.walk import TALKING


class Laptops:
    def __init__(
        self, duck: Duck, journal: Journal, volume: Volume, config_folder: Path, config: LinkConfig, report: Reporter
    ) -> None:
        self.links: list[Link] = []
        self._duck, self._journal, self._volume = duck, journal, volume
        self._folder, self._config, self._report = config_folder, config, report
        self._dashboards: list[Dashboard] = []
        self._release, self._is_sparing = version("duckwalk"), False

    @property
    def any_online(self) -> bool:
        return any(link.peer_online for link in self.links)

    def are_expected(self) -> bool:
        """A duck that has never had a laptop misses none."""
        is_set_up = self._config.broker or any(link.keys.is_paired for link in self.links)
        return bool(is_set_up) or self.any_online or self._journal.card.write(self._journal.memory.has_ever_delivered)

    def open(self) -> None:
        """From `keys.json` as it is now, so also after a pairing or a parting."""
        laptops = all_keys(self._folder)
        self.close()
        bluetooth = bluetooth_roads(laptops, self._config, self._report)
        for keys in laptops:
            self._link_to(keys, bluetooth.get(keys.duck), is_one_of_several=len(laptops) > 1)

    def close(self) -> None:
        links, self.links, self._dashboards, self._is_sparing = self.links, [], [], False
        for link in links:
            link.close()

    def follow(self, news: Report) -> None:
        for dashboard in self._dashboards:
            dashboard.follow(news)

    def tell(self, message: Message) -> None:
        """To the laptop whose breadcrumb the duck has, or to all if that one is not there."""
        present = [link for link in self.links if link.peer_online and link.keys.duck == self._journal.laptop]
        for link in present or self.links:
            self._journal.card.write(partial(link.tell, message))

    def poll(self, now_s: float) -> Iterator[tuple[Keys, News]]:
        """Breadcrumbs are kept, and what is delivered or to be forgotten is erased, before the news is passed on."""
        if (is_talking := self._duck.state.phase in TALKING) != self._is_sparing:
            self._is_sparing = is_talking
            for link in self.links:
                link.transport.spare(is_talking)
        for dashboard in self._dashboards:
            dashboard.tick(now_s)
        for link in list(self.links):
            try:
                news = link.poll(now_s, partial(self._keep, link.keys.duck))
            except SYMPTOMS:
                self._journal.card.recover()  # whatever was not stored was not acknowledged either, and comes again
                continue
            for message in news.delivered:
                if isinstance(message, Walk):
                    self._journal.erase_delivered(message, link.keys.duck)
            yield link.keys, news

    def _link_to(self, keys: Keys, bluetooth: Transport | None, is_one_of_several: bool) -> None:
        topics = Topics(keys.duck, "duck")
        mqtt = MqttTransport(self._config, topics, keys)
        self._dashboards = [*self._dashboards, Dashboard(mqtt, topics, self._duck, self._volume)]
        roads = Roads(topics, [mqtt, bluetooth] if bluetooth else [mqtt])
        link = Link(self._journal.mailbox, keys, topics, roads, self._hello, shares_outbox=is_one_of_several)
        link.open(wake=self._duck.inbox.later(lambda: None))
        self.links.append(link)

    def _hello(self) -> Hello:
        return Hello(this_instant(), self._release)

    def _keep(self, laptop: str, message: Message) -> None:
        if isinstance(message, Breadcrumb):
            self._journal.keep_breadcrumb(message, laptop)
        elif isinstance(message, Forget):
            self._journal.forget(laptop, message.id)
            if not message.id:  # walks that belong to no laptop are on their way to this one, which will drop them
                self._journal.memory.forget_laptop("")
        elif isinstance(message, Amend):
            self._journal.memory.amend(laptop, message.id, message.entries)
            self._journal.card.wipe_soon()
