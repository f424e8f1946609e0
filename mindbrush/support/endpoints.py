"""Outside services, and their addresses in the forms that people type."""

import dataclasses
import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ..errors import SettingsError
from .paths import settings_path


@dataclass(frozen=True)
class Vendor:
    """An outside service, and where its address and key may be configured."""

    name: str
    label: str
    url: str = ""
    key_variable: str = ""
    url_variable: str = ""


@dataclass(frozen=True)
class Endpoint:
    """A service's address, with the key that was stored for that very address."""

    vendor: Vendor
    url: str
    key: str = field(default="", repr=False)
    key_variable: str = ""
    """The service's, if a key in it would be sent to this address."""

    @property
    def label(self) -> str:
        return f"{self.vendor.label} at {origin(self.url)}"

    @property
    def key_advice(self) -> str:
        stored = f'"{origin(self.url)}" under "keys" in {settings_path()}'
        return f"Set {self.key_variable}, or {stored}." if self.key_variable else f"Set {stored}."

    def base(self) -> "Endpoint":
        """For an OpenAI-style vendor: its base address, from the forms that people paste."""
        url = re.sub(r"(/chat/completions|/completions|/models|/images/generations)$", "", self.url)
        path = "" if urlsplit(url).path else urlsplit(self.vendor.url).path or "/v1"
        return dataclasses.replace(self, url=url + path)

    def redact(self, text: str) -> str:
        """Text from the vendor, without the key that it may have echoed."""
        # Local servers are often given a word such as "none", which is no secret and occurs in answers.
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text


def origin(url: str) -> str:
    """Scheme, host and port."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    host = parts.netloc.rpartition("@")[2].lower()
    return f"{parts.scheme}://{host.removesuffix(':443' if parts.scheme == 'https' else ':80')}"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def checked_url(text: str, vendor: Vendor) -> str:
    url = text.strip().rstrip("/")
    try:
        url = _from_ollama_host(url) if vendor.name == "ollama" else url
        if "://" not in url:  # a hosted service's key must not go out in the clear
            nearby = is_loopback(f"//{url}") or urlsplit(f"//{url}").port not in (None, 443)
            url = f"{'https' if vendor.url.startswith('https') and not nearby else 'http'}://{url}"
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not parts.username
    except ValueError:
        usable = False
    if not usable:
        raise SettingsError(f"The address of {vendor.label} must look like http://host:port/path, with no password.")
    return url


def _from_ollama_host(text: str) -> str:
    """OLLAMA_HOST is the address that Ollama listens on, such as 0.0.0.0 or :11434."""
    scheme, _, rest = text.rpartition("://")
    rest = re.sub(r"^(0\.0\.0\.0|\[::\]|::$|(?=:\d+$))", "localhost", rest)
    url = f"{scheme or ('https' if rest.partition('/')[0] == 'ollama.com' else 'http')}://{rest}"
    parts = urlsplit(url)
    return url if parts.port or parts.path or parts.scheme == "https" else f"{url}:11434"
