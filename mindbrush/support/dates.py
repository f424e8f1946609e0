"""Days as people and search engines write them. Models miscount weekdays, so this is done here."""

import datetime
import re

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# Longer phrases come first, because they contain the shorter.
_DAYS_FROM_TODAY = {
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
_NUMBER_WORDS = "one two three four five six seven eight nine ten".split()
_COUNTS = {"a": 1, "an": 1} | {word: count for count, word in enumerate(_NUMBER_WORDS, 1)}
_DAYS_PER_UNIT = {"min": 0, "hour": 0, "day": 1, "week": 7, "month": 30, "year": 365}
_LONGEST_PUBLISHED_TEXT = 100

# A time is an hour with minutes, am or pm after it: "14:30", "2 pm", "2:30 p.m.".
_TIME = re.compile(
    r"(?<![\d:])(?P<hour>[01]?\d|2[0-3])(?=:[0-5]\d| ?[ap]\.?m\b)(?::\d\d)*(?: ?(?P<am_or_pm>[ap])\.?m\b\.?)?"
)

_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})[-/年](?P<month>\d{1,2})[-/月](?P<day>\d{1,2})")  # "2026-03-05"
_MONTH_FIRST = re.compile(rf"{_MONTH} (?P<day>\d{{1,2}})\w*,? (?P<year>\d{{4}})")  # "march 5th, 2026"
_DAY_FIRST = re.compile(rf"(?P<day>\d{{1,2}})\w* {_MONTH},? (?P<year>\d{{4}})")  # "5 mar. 2026"

_COUNT_WORD = re.compile(rf"\b({'|'.join(_COUNTS)})\b")
_SPAN = rf"(?P<count>\d{{1,4}}) (?P<unit>{'|'.join(_DAYS_PER_UNIT)})\w*"
_SPAN_AGO = re.compile(rf"\b{_SPAN} ago")  # "3 days ago"
_IN_SPAN = re.compile(rf"\bin {_SPAN}")  # "in 2 weeks"
# This matches "friday", "last friday" and "friday of next week".
_WEEKDAY = re.compile(
    rf"(?:(?P<direction>last|past|next) )?(?P<weekday>{'|'.join(_WEEKDAYS)}),?"
    r"(?: (?:of )?(?P<week>last|this|next) week)?"
)
_NEAR_DAY = re.compile(rf"(?<![a-z])({'|'.join(_DAYS_FROM_TODAY)})(?![a-z])")  # "tomorrow"
# Such a word, left over beside a day, may mean another day, as in "the day before friday".
_MOVES_THE_DAY = re.compile(r"\d|before|after|ago|last|next|week|month|year")


def resolve_day(text: str, today: datetime.date) -> datetime.date | None:
    """Return the day that the text names, if it names one."""
    text = " ".join(text.lower().split())
    try:
        return _absolute_day(text) or _relative_day(text, today)
    except (ValueError, OverflowError):
        return None


def resolve_hour(text: str) -> int | None:
    """Return the hour that the text names, from 0 to 23, if it names one."""
    time = _TIME.search(text.lower())
    if not time:
        return None
    hour = int(time["hour"])
    if time["am_or_pm"] == "a":
        return hour % 12
    if time["am_or_pm"] == "p":
        return hour % 12 + 12
    return hour


def published(text: object) -> str:
    """Return a search result's date in ISO form, or an empty string."""
    if not isinstance(text, str):
        return ""
    day = resolve_day(text[:_LONGEST_PUBLISHED_TEXT], datetime.date.today())
    return day.isoformat() if day else ""


def _absolute_day(text: str) -> datetime.date | None:
    if found := _YEAR_FIRST.search(text):
        return datetime.date(int(found["year"]), int(found["month"]), int(found["day"]))
    found = _MONTH_FIRST.search(text) or _DAY_FIRST.search(text)
    if not found:
        return None
    month = _MONTHS.index(found["month"]) + 1
    return datetime.date(int(found["year"]), month, int(found["day"]))


def _relative_day(text: str, today: datetime.date) -> datetime.date | None:
    text = _TIME.sub("", text)
    text = _COUNT_WORD.sub(lambda word: str(_COUNTS[word[0]]), text)
    if found := _SPAN_AGO.search(text):
        days = -_days_in_span(found)
    elif found := _IN_SPAN.search(text):
        days = _days_in_span(found)
    elif found := _WEEKDAY.search(text):
        days = _days_to_weekday(found, today)
    elif found := _NEAR_DAY.search(text):
        days = _DAYS_FROM_TODAY[found[0]]
    else:
        return None
    not_understood = text.replace(found[0], "")
    if _MOVES_THE_DAY.search(not_understood):
        return None
    return today + datetime.timedelta(days)


def _days_in_span(found: re.Match[str]) -> int:
    return int(found["count"]) * _DAYS_PER_UNIT[found["unit"]]


def _days_to_weekday(found: re.Match[str], today: datetime.date) -> int:
    days_in_this_week = _WEEKDAYS.index(found["weekday"]) - today.weekday()
    if found["week"]:
        week_shift = {"last": -7, "this": 0, "next": 7}[found["week"]]
        return days_in_this_week + week_shift
    days_ahead = days_in_this_week % 7
    if found["direction"] in ("last", "past"):
        return days_ahead - 7
    if found["direction"] == "next" and days_ahead == 0:
        return 7
    return days_ahead
