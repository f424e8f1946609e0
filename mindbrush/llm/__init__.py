"""Language models behind one interface that returns validated objects."""

from ..cache import Cache
from ..errors import SettingsError
from ..host import Host, Journal
from ..hub import check_shareable
from ..settings import Settings
from ..state import ModelChoice
from . import embedded, server
from .base import LanguageModel
from .providers import PROVIDERS

__all__ = ["PROVIDER_NAMES", "LanguageModel", "open_model", "provider_of", "release_models"]

PROVIDER_NAMES = ("default", "embedded", *PROVIDERS)


def provider_of(choice: ModelChoice, settings: Settings) -> str:
    provider = settings.llm if choice.provider == "default" else choice.provider
    provider = {"default": "embedded", "llamacpp": "llama.cpp"}.get(provider, provider)
    if provider not in PROVIDER_NAMES:
        raise SettingsError(f'There is no provider "{provider}". Choose one of: {", ".join(PROVIDER_NAMES[1:])}.')
    return provider


def open_model(choice: ModelChoice, settings: Settings, host: Host, journal: Journal, cache: Cache) -> LanguageModel:
    provider = provider_of(choice, settings)
    configured, asked = settings.models.get(provider, ""), choice.model.strip()
    if provider == "embedded":
        check_shareable(asked, configured)
        return embedded.EmbeddedModel(asked or configured, settings, host, journal, cache)
    return server.ServerModel(PROVIDERS[provider], asked or configured, settings, host, journal, cache)


async def release_models() -> None:
    """Give back the memory of every local model in use, so that the image model can have it."""
    embedded.release()
    await server.release()
