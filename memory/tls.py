"""The TLS context of every HTTP client that has no certificates of its own."""

import ssl
from functools import cache

import httpx


@cache
def default_tls() -> ssl.SSLContext:
    """Shared, since reading the authorities takes 30 ms. So it must not be changed."""
    return httpx.create_ssl_context()
