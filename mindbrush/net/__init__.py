"""Requests to the outside: guarded, bounded and cancellable."""
