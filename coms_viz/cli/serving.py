"""Letting other machines in: Streamlit's options for it, and what to tell the lecturer."""

import socket
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from coms_viz.errors import InputError, printable

_OWN_NAMES = ("localhost", "127.0.0.1")


@dataclass(frozen=True)
class Audience:
    urls: list[str]  # the likeliest first
    options: list[tuple[str, str]]


def on_network(port: int | None) -> Audience:
    """The addresses come from the machine's own interfaces; no other machine is asked."""
    import psutil

    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
    ]
    usable = [str(own) for own in found if not own.is_loopback and not own.is_link_local]
    if not usable:
        raise InputError("This machine is on no network, so there is nobody to serve.")
    usable.sort(key=lambda address: address.startswith("172."))  # mostly a container's bridge
    port, name = port or 8501, socket.gethostname().lower()
    options = [("server.address", "0.0.0.0"), ("server.port", str(port))]
    options += _allowing(*usable, name, f"{name.removesuffix('.local')}.local")
    return Audience([f"http://{address}:{port}" for address in usable], options)


def behind(proxy: str) -> Audience:
    """The app stays on loopback, and accepts the proxy's name."""
    parts = urlsplit(proxy)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InputError("--proxy takes the visitors' address, such as https://example.org/coms.")
    options = [("server.corsAllowedOrigins", f"{parts.scheme}://{parts.netloc}")]
    return Audience([proxy.rstrip("/") + "/"], options + _allowing(parts.hostname))


def announce(audience: Audience, datasets: Sequence[Path]) -> None:
    import segno

    first, *others = audience.urls
    names = ", ".join(["the sample", *(printable(path.resolve().name) for path in datasets)])
    print(f"\nVisitors open {first}" + (f" (or try {', '.join(others)})" if others else ""))
    segno.make(first, micro=False).terminal(compact=sys.stdout.encoding.lower() == "utf-8")
    print(f"With no login, they can see and download {names}; and upload their own files.")
    print("They can reach no other file, and not your reviews.", flush=True)


def _allowing(*hosts: str) -> list[tuple[str, str]]:
    return [("server.allowedHosts", host) for host in dict.fromkeys((*_OWN_NAMES, *hosts))]
