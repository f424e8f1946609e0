"""One TLS context for every client."""

import functools
import ssl


@functools.cache
def tls_context() -> ssl.SSLContext:
    """Trust both the system's certificates and certifi's.

    Companies add their own to the system's, and Python on macOS has no system certificates.
    """
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
