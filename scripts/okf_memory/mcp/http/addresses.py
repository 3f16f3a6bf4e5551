"""The address at which the server listens, and the URLs that it is given."""

import ipaddress
import socket
from urllib.parse import urlsplit

from okf_memory.errors import CannotRun, Refusal

ENDPOINT = "/mcp"


def is_loopback(host: str) -> bool:
    """Whether `host` is this machine. Any name but `localhost` may come to mean another."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def read_address(address: str) -> tuple[str, int]:
    """The host and the port in `HOST:PORT`."""
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port is not None and parts.netloc == address:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise Refusal(f"'{address}' is not HOST:PORT. Give one such as 127.0.0.1:8000 or [::1]:8000.")


def authority(host: str, port: int) -> str:
    """`HOST:PORT` as a URL has it."""
    if ":" in host:
        return f"[{host}]:{port}"
    return f"{host}:{port}"


def check_exposure(host: str, issuer: str | None, audience: str | None) -> None:
    """Refuse to serve where callers could not be told from strangers."""
    if issuer is None:
        if audience is not None:
            raise Refusal("--audience goes only with --issuer, without which no token is checked.")
        if not is_loopback(host):
            raise Refusal(
                f"At {host}, anyone on the network could read and write this memory. "
                "Add --issuer, or listen at 127.0.0.1."
            )
        return
    check_url("--issuer", issuer, needs_tls=True)
    if audience is not None:
        check_url("--audience", audience, needs_tls=False)
    elif host in ("0.0.0.0", "::"):
        raise Refusal(f"No client calls {host}. Give the URL that they do call, as --audience.")


def check_url(name: str, url: str, *, needs_tls: bool) -> None:
    """Refuse what is not a web address. With `needs_tls`, plain http must stay on this machine."""
    try:
        parts = urlsplit(url)
        is_url = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_url = False
    if not is_url or parts.fragment or not url.isprintable() or " " in url:
        raise Refusal(f"{name} is {url!r}. Give a URL such as https://example.com/path.")
    if needs_tls and parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise Refusal(f"{name} is {url}, where anyone on the way could swap the keys. Use https.")


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes a free one."""
    family = socket.AF_INET
    if ":" in host:
        family = socket.AF_INET6
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:  # the second for a name that cannot be encoded
        address = authority(host, port)
        raise CannotRun(f"Cannot listen at {address}: {error}. Choose another address.") from None
    # Connections inherit this. Without it, each reply waits 40 ms between its head and its body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
