"""llama-cpp-python's bindings of the C interface, without the rest of the package.

Importing it whole brings a template engine, a disk cache and a chat client: 5 MiB that a Zero 2 does not have.
"""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from llama_cpp import llama_cpp as bindings
elif "llama_cpp" in sys.modules or not (package := find_spec("llama_cpp")):
    bindings = import_module("llama_cpp.llama_cpp")
else:
    sys.modules["llama_cpp"] = module_from_spec(package)  # a package whose __init__ has not run
    try:
        bindings = import_module("llama_cpp.llama_cpp")
    finally:
        del sys.modules["llama_cpp"]  # so that whoever imports it next gets all of it

__all__ = ["bindings"]
