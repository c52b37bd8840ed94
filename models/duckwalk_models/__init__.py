"""The models: where they come from, how they are prepared, and the engines that run them."""

import os

# onnxruntime reads it once, when it is imported: by us, by Piper or by openwakeword.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
