"""This machine's memory."""

import gc
import sys

GB = 10**9


def total_memory(device: str) -> tuple[float, float]:
    """Return the device's memory and the RAM, both in GB."""
    import psutil
    import torch

    ram_gb = psutil.virtual_memory().total / GB
    device_type = device.partition(":")[0]
    if device_type in ("cuda", "xpu"):
        properties = getattr(torch, device_type).get_device_properties(device)
        return properties.total_memory / GB, ram_gb
    if device_type == "mps":  # Apple's GPU shares the RAM.
        return ram_gb / 2, ram_gb
    return 0, ram_gb


def free_unused_memory() -> None:
    """Call this after a model's last reference is dropped. It does not import torch."""
    gc.collect()
    torch = sys.modules.get("torch")
    if torch is None:
        return
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    elif torch.backends.mps.is_available():
        torch.mps.empty_cache()
