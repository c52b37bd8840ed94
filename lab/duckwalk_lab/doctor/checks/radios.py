"""Pairing, Wi-Fi and Bluetooth."""

from duckwalk_lab.doctor.findings import Finding, Verdict, from_line
from duckwalk_lab.doctor.visit import Visit

_DEVICES = "env LC_ALL=C nmcli --terse --escape no --fields TYPE,STATE,CONNECTION device"


def pairing(visit: Visit) -> Finding:
    paired = [keys.duck for keys in visit.keys if keys.is_paired]
    if visit.end == "laptop":
        if paired:
            return Finding(Verdict.OK, f"Paired with {paired[0]}.")
        return Finding(Verdict.ABSENT, "No duck is paired.", "If you have one, run: duckwalk pair")
    if paired:
        return Finding(Verdict.OK, f"Paired laptops: {len(paired)}, as {', '.join(paired)}.")
    return Finding(Verdict.WARNING, "No laptop is paired.", "On the laptop, run: duckwalk pair")


def wifi(visit: Visit) -> Finding:
    devices = [line.split(":", 2) for line in visit.machine.output(_DEVICES.split()).splitlines()]
    if not devices:
        remedy = "Run: sudo systemctl enable --now NetworkManager"
        return Finding(Verdict.WARNING, "NetworkManager does not answer, so pairing cannot set up Wi-Fi.", remedy)
    states = {device[1]: device[2] for device in devices if len(device) == 3 and device[0] == "wifi"}
    if "connected" in states:
        return Finding(Verdict.OK, f"It is on {states['connected']}.")
    if states.keys() <= {"unavailable", "unmanaged"}:
        remedy = "Set the country with `sudo raspi-config`, and run: sudo nmcli radio wifi on"
        return Finding(Verdict.FAILED, "It is switched off, or not NetworkManager's.", remedy)
    remedy = "Come in range, or give the duck this network with `duckwalk pair`. A Zero 2 needs 2.4 GHz."
    return Finding(Verdict.WARNING, "It is on no network.", remedy)


def bluetooth(visit: Visit) -> Finding:
    if not visit.config.link.bluetooth:
        return Finding(Verdict.ABSENT, "`bluetooth` under [link] turns it off.")
    if visit.end == "duck":
        from duckwalk_firmware.bluetooth.bluez import bluetooth_trouble
    else:
        from duckwalk_agent.bluetooth.central import bluetooth_trouble
    if trouble := bluetooth_trouble():
        is_wanted = visit.machine.is_pi or visit.keys[0].is_paired
        return from_line(Verdict.WARNING if is_wanted else Verdict.ABSENT, trouble)
    return Finding(Verdict.OK, "The adapter is on, and this user may use it.")
