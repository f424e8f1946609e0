"""Days as people and search engines write them. Models miscount weekdays, so this is done here."""

import contextlib
import datetime
import re

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# Longer phrases first: they contain the shorter.
_NEAR = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "yesterday": -1,
    "last night": -1,
    "tomorrow": 1,
    "today": 0,
    "tonight": 0,
    "now": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "大前天": -3,
    "大后天": 3,
    "前天": -2,
    "昨天": -1,
    "今天": 0,
    "明天": 1,
    "后天": 2,
}
_COUNTS = {"a": 1, "an": 1} | {
    word: n for n, word in enumerate("one two three four five six seven eight nine ten".split(), 1)
}
_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-3])(?=:[0-5]\d| ?[ap]\.?m\b)(?::\d\d)*(?: ?([ap])\.?m\b\.?)?")
_DAYS_IN = {"min": 0, "hour": 0, "day": 1, "week": 7, "month": 30, "year": 365}
_SPAN = rf"(\d{{1,4}}) ({'|'.join(_DAYS_IN)})\w*"
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"


def resolve_day(text: str, today: datetime.date) -> datetime.date | None:
    """The day that the text names, if it names one."""
    text = " ".join(text.lower().split())
    with contextlib.suppress(ValueError, OverflowError):
        return _absolute(text) or _relative(text, today)
    return None


def resolve_hour(text: str) -> int | None:
    time = _TIME.search(text.lower())
    if not time:
        return None
    return int(time[1]) % 12 + 12 * (time[2] == "p") if time[2] else int(time[1])


def published(text: object) -> str:
    """A search result's date in ISO form, or nothing."""
    day = resolve_day(text[:100], datetime.date.today()) if isinstance(text, str) else None
    return day.isoformat() if day else ""


def _absolute(text: str) -> datetime.date | None:
    if found := re.search(r"(\d{4})[-/年](\d{1,2})[-/月](\d{1,2})", text):
        return datetime.date(*map(int, found.groups()))
    if found := re.search(rf"{_MONTH} (\d{{1,2}})\w*,? (\d{{4}})", text):
        return datetime.date(int(found[3]), _MONTHS.index(found[1]) + 1, int(found[2]))
    if found := re.search(rf"(\d{{1,2}})\w* {_MONTH},? (\d{{4}})", text):
        return datetime.date(int(found[3]), _MONTHS.index(found[2]) + 1, int(found[1]))
    return None


def _relative(text: str, today: datetime.date) -> datetime.date | None:
    text = re.sub(rf"\b({'|'.join(_COUNTS)})\b", lambda word: str(_COUNTS[word[0]]), _TIME.sub("", text))
    if found := re.search(rf"\b{_SPAN} ago", text) or re.search(rf"\bin {_SPAN}", text):
        days = int(found[1]) * _DAYS_IN[found[2]] * (-1 if found[0].endswith("ago") else 1)
    elif found := re.search(rf"(last |past |next )?({'|'.join(_WEEKDAYS)}),?(?: (?:of )?(last|this|next) week)?", text):
        ahead = _WEEKDAYS.index(found[2]) - today.weekday()
        by_week = {"last": ahead - 7, "this": ahead, "next": ahead + 7}
        by_day = {"last ": ahead % 7 - 7, "past ": ahead % 7 - 7, "next ": ahead % 7 or 7}
        days = by_week[found[3]] if found[3] else by_day.get(found[1], ahead % 7)
    elif found := re.search(rf"(?<![a-z])({'|'.join(_NEAR)})(?![a-z])", text):
        days = _NEAR[found[0]]
    else:
        return None
    # Words that would move the day, and that were not understood.
    if re.search(r"\d|before|after|ago|last|next|week|month|year", text.replace(found[0], "")):
        return None
    return today + datetime.timedelta(days)
