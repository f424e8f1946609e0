"""This machine's memory."""

import gc
import sys

GB = 10**9


def total_memory(device: str) -> tuple[float, float]:
    """GB of the device's memory and of RAM."""
    import psutil
    import torch

    ram, kind = psutil.virtual_memory().total / GB, device.partition(":")[0]
    if kind in ("cuda", "xpu"):
        return getattr(torch, kind).get_device_properties(device).total_memory / GB, ram
    return (ram / 2 if kind == "mps" else 0), ram  # Apple's GPU shares the RAM


def free_unused_memory() -> None:
    """After a model's last reference is dropped. It does not import torch."""
    gc.collect()
    torch = sys.modules.get("torch")
    if torch and torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    elif torch and torch.backends.mps.is_available():
        torch.mps.empty_cache()
