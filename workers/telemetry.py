"""The variables that stop third-party libraries from reporting their usage.

Each library reads its variable as it loads, so importing this module sets them all, for this process and its children.
"""

import os

OPT_OUTS = {
    "ORT_DISABLE_TELEMETRY": "1",  # ONNX Runtime
    "HF_HUB_DISABLE_TELEMETRY": "1",  # Hugging Face's hub client, and its Xet downloader
    "VLLM_NO_USAGE_STATS": "1",
}

os.environ.update(OPT_OUTS)
