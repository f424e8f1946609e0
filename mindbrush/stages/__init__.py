"""The stages of the paper's Algorithm 1. Each is `async (state, services) -> state`."""

from .intent import intent
from .reason import reason
from .review import review
from .search import search
from .verify import verify

__all__ = ["intent", "reason", "review", "search", "verify"]
