from tests.support.bluez import bluez  # noqa: F401
