"""A desktop's services, on a real D-Bus of their own."""

import subprocess
import threading
from contextlib import ExitStack, suppress

from jeepney import HeaderFields, MessageType, new_error, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from tests.support.world import program

CONFIG = """<busconfig><listen>unix:path={}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
NAMES = (
    "org.freedesktop.Notifications org.gnome.Mutter.IdleMonitor org.gnome.ScreenSaver org.freedesktop.login1 "
    "org.erikreider.swaync.cc"
)


class Desktop(ExitStack):
    """`answers` maps a method or a property, with its interface, to its signature and value."""

    def __init__(self, folder):
        super().__init__()
        (folder / "bus.conf").write_text(CONFIG.format(folder / "bus"))
        command = [program("dbus-daemon"), f"--config-file={folder / 'bus.conf'}", "--print-address"]
        daemon = self.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.callback(daemon.kill)
        self.address = daemon.stdout.readline().strip()
        self.notified = []
        self.answers = {
            "org.freedesktop.Notifications.GetCapabilities": ("as", ["body", "body-markup"]),
            "org.freedesktop.Notifications.Notify": ("u", 1),
        }
        self._connection = open_dbus_connection(self.address)
        for name in NAMES.split():
            self._connection.send_and_get_reply(message_bus.RequestName(name))
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with suppress(OSError), self._connection:
            while True:
                if (call := self._connection.receive()).header.message_type == MessageType.method_call:
                    self._connection.send(self._reply(call))

    def _reply(self, call):
        fields = call.header.fields
        is_property = fields[HeaderFields.member] == "Get"
        name = ".".join(call.body if is_property else (fields[HeaderFields.interface], fields[HeaderFields.member]))
        if name.endswith(".Notify"):
            self.notified.append(call.body[3:5])
        if name not in self.answers:
            return new_error(call, "org.freedesktop.DBus.Error.UnknownMethod")
        signature, value = ("v", self.answers[name]) if is_property else self.answers[name]
        return new_method_return(call, signature, (value,))
