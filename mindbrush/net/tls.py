"""One TLS context for every client."""

import functools
import ssl


@functools.cache
def tls_context() -> ssl.SSLContext:
    """The system's certificates and certifi's: companies add theirs to the first, and macOS's Python has none."""
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
