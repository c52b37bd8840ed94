"""Pair a duck with this laptop, or give a paired one another network, a headset or a new broker.

Press the duck's button five times. It speaks a code; type that, and press once to accept. A duck takes four laptops.
The answers can be piped in, a line each: the network's name, unless it is given; its password; and the code.
"""

from argparse import ArgumentParser, Namespace

from duckwalk.errors import DuckWalkError

EXAMPLE = "duckwalk pair"


def configure(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    for flag, value, purpose in (
        ("--card", "FOLDER", "with no Bluetooth: write a file to the card's boot partition"),
        ("--add-wifi", "NAME", "give the paired duck another network"),
        ("--headset", "NAME", "have the paired duck pair with a headset that is in pairing mode"),
    ):
        what.add_argument(flag, nargs="?", const="", metavar=value, help=purpose)
    what.add_argument("--broker", action="store_true", help="send the paired duck this laptop's [link] settings again")
    network = parser.add_mutually_exclusive_group()
    network.add_argument("--wifi", metavar="NAME", help="the network to join (default: ask, and suggest this laptop's)")
    network.add_argument("--no-wifi", action="store_true", help="leave the duck's Wi-Fi as it is")
    parser.add_argument("--hidden", action="store_true", help="the network does not announce its name")
    parser.add_argument("--later", action="store_true", help="the network is somewhere else: save it untried")
    parser.add_argument(
        "--only", action="store_true", help="the duck parts from its other laptops, and erases their undelivered walks"
    )


def run(arguments: Namespace) -> None:
    from duckwalk.pairing.network import Network
    from duckwalk_agent.laptop import this_laptop
    from duckwalk_agent.pairing.questions import ask_network
    from duckwalk_agent.pairing.requests import add_headset, add_wifi, send_broker
    from duckwalk_agent.pairing.ways import pair

    is_errand = arguments.add_wifi is not None or arguments.headset is not None or arguments.broker
    has_network = not (arguments.no_wifi or arguments.headset is not None or arguments.broker)
    if is_errand and (arguments.only or arguments.no_wifi or arguments.wifi is not None):
        raise DuckWalkError("--only, --wifi and --no-wifi are for pairing itself. Leave them out.")
    if not has_network and (arguments.hidden or arguments.later):
        raise DuckWalkError("--hidden and --later describe a Wi-Fi network. Leave them out.")

    def network() -> Network | None:
        name = arguments.add_wifi or arguments.wifi
        return ask_network(name, arguments.hidden, arguments.later) if has_network else None

    with this_laptop() as laptop:
        if arguments.add_wifi is not None:
            add_wifi(laptop, network)
        elif arguments.headset is not None:
            add_headset(laptop, arguments.headset)
        elif arguments.broker:
            send_broker(laptop)
        else:
            pair(laptop, network, arguments.card, arguments.only)
