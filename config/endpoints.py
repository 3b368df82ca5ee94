"""The rules for an address that incident data is sent to."""

from ipaddress import ip_address


def is_local(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def may_use_proxy(url: str) -> bool:
    """A proxy only tunnels TLS, but would read plain HTTP, which was meant for one host alone."""
    return url.lower().startswith("https://")
