"""The weather of a place on a day, past or coming, from Open-Meteo."""

import datetime
from typing import Any

from yarl import URL

from ..errors import NoAnswerError
from ..state import Citation, Gap
from ..support.dates import resolve_day, resolve_hour
from ..support.endpoints import Vendor
from ..support.places import find_point, names_one_of
from .base import Document, Source

GEOCODING = Vendor("geocoding", "Open-Meteo", "https://geocoding-api.open-meteo.com/v1/search")
FORECAST = Vendor("forecast", "Open-Meteo", "https://api.open-meteo.com/v1/forecast")
ARCHIVE = Vendor("archive", "Open-Meteo", "https://archive-api.open-meteo.com/v1/archive")

_FIRST_DAY = datetime.date(1940, 1, 1)
_DAYS_AHEAD = 15
_DAYS_BACK = 60  # the forecast service knows thunderstorms and the archive does not, so it is asked for recent days
_DAILY = ("weather_code", "temperature_2m_min", "temperature_2m_max", "precipitation_sum", "snowfall_sum")
_HOURLY = ("weather_code", "temperature_2m", "is_day")
_CONDITIONS = {
    0: "clear sky",
    1: "mostly clear sky",
    2: "partly cloudy",
    3: "overcast",
    **dict.fromkeys((45, 48), "fog"),
    **dict.fromkeys((51, 53, 55), "drizzle"),
    **dict.fromkeys((56, 57), "freezing drizzle"),
    **{61: "light rain", 63: "rain", 65: "heavy rain"},
    **dict.fromkeys((66, 67), "freezing rain"),
    **{71: "light snow", 73: "snow", 75: "heavy snow", 77: "snow grains"},
    **dict.fromkeys((80, 81, 82), "rain showers"),
    **dict.fromkeys((85, 86), "snow showers"),
    95: "thunderstorm",
    **dict.fromkeys((96, 99), "thunderstorm with hail"),
}


class OpenMeteo(Source):
    name = "weather"
    vendors = (GEOCODING, FORECAST, ARCHIVE)
    searches = False

    def can_look_up(self, gap: Gap) -> bool:
        return gap.kind == "weather"

    async def look_up(self, gap: Gap, today: datetime.date) -> list[Document]:
        day = resolve_day(gap.day or "today", today)
        if day is None:
            raise NoAnswerError(f'No weather for "{gap.day}", which is not one day. Give a date in the request.')
        if not _FIRST_DAY <= day <= today + datetime.timedelta(_DAYS_AHEAD):
            raise NoAnswerError(
                f"No weather for {day}: Open-Meteo has 1940 to {_DAYS_AHEAD} days ahead.", permanent=True
            )
        name, latitude, longitude = await self._locate(gap.place)
        hour = resolve_hour(gap.day)
        params: dict[str, str | float] = {
            "latitude": latitude,
            "longitude": longitude,
            "start_date": str(day),
            "end_date": str(day),
            "timezone": "auto",
            "daily": ",".join(_DAILY),
            **({} if hour is None else {"hourly": ",".join(_HOURLY)}),
        }
        age = (today - day).days
        for vendor in [FORECAST] * (age <= _DAYS_BACK) + [ARCHIVE] * (age > 0):
            endpoint = self.settings.endpoint(vendor)
            data = await self.web.call(endpoint, params=params)
            if data["daily"]["weather_code"][0] is not None:
                kind = "Weather forecast" if age <= 0 else "Weather"
                citation = Citation(
                    source=self.name,
                    title=f"{kind} for {name}",
                    url=str(URL(endpoint.url).update_query(params)),
                    date=str(day),
                    author="Weather data by Open-Meteo.com",
                    licence="CC BY 4.0; the free service is for non-commercial use only",
                )
                return [
                    Document(citation=citation, text=f"{kind} for {name} on {day:%A}, {day}: {_describe(data, hour)}.")
                ]
        raise NoAnswerError(f"Open-Meteo has no weather for {name} on {day}.")

    async def _locate(self, place: str) -> tuple[str, float, float]:
        """The geocoder knows towns, not landmarks: "Louvre, Paris, France" is found as "Paris, France"."""
        if point := find_point(place):
            return point.written, point.latitude, point.longitude
        parts = [part.strip() for part in place.replace("，", ",").split(",") if part.strip()][-4:]
        # The last of several parts is a country or a region, too large to have one weather.
        for index, name in enumerate(parts[:-1] or parts):
            language = "zh" if any("一" <= character <= "鿿" for character in name) else "en"
            params: dict[str, str | int] = {"name": name, "count": 100, "language": language}
            for town in (await self.web.call(self.settings.endpoint(GEOCODING), params=params)).get("results", ()):
                regions = [str(town.get(key, "")) for key in ("country", "country_code", "admin1", "admin2")]
                if all(names_one_of(part, regions) for part in parts[index + 1 :]):
                    label = ", ".join(
                        dict.fromkeys(town[key] for key in ("name", "admin1", "country") if town.get(key))
                    )
                    return label, float(town["latitude"]), float(town["longitude"])
        raise NoAnswerError(f'Open-Meteo knows no place "{place}". Name the town and its country.', permanent=True)


def _describe(data: dict[str, Any], hour: int | None) -> str:
    code, low, high, rain, snow = (data["daily"][name][0] for name in _DAILY)
    parts = [_CONDITIONS.get(code, "unsettled")]
    if low is not None and high is not None:
        parts.append(f"from {round(low)} °C to {round(high)} °C")
    if snow or rain:
        parts.append(f"{snow:g} cm of snow" if snow else f"{rain:g} mm of rain")
    text = ", ".join(parts)
    if hour is not None:
        code, temperature, is_day = (data["hourly"][name][hour] for name in _HOURLY)
        if code is not None and temperature is not None:
            light = "daylight" if is_day else "dark"
            sky = _CONDITIONS.get(code, "unsettled")
            text = f"at {hour}:00 {sky}, {round(temperature)} °C, {light}; over the day {text}"
    return text
