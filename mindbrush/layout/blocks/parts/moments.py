"""Reading the times of a timeline's events as numbers: a year with its fraction, or an hour with its fraction."""

import datetime
import re

from ...errors import LayoutError
from ...numbers import read_number

_HOURS_IN_DAY = 24
_LONGEST_YEAR = datetime.timedelta(days=366)
# A time such as "9:30".
_TIME_OF_DAY = re.compile(r"(?P<hour>\d{1,2}):(?P<minute>\d\d)")
# A date such as "1969-07", "1969-07-20" or "1969-07-20 20:17".
_DATE = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d)(?:[ T](?P<hour>\d\d):(?P<minute>\d\d))?)?")
# A year or another number, such as "1903", "-44" or "4.5e9".
_NUMBER = re.compile(r"[-−]?\d+(\.\d+)?(e\d+)?")


def read_moments(texts: list[str]) -> list[float]:
    """Return a number for each text. A time of day that is earlier than the one before it is on the next day."""
    # Each event adds at most a day. If the moment before is further ahead than that, it is a year and not an hour.
    longest_step_back = _HOURS_IN_DAY * len(texts)
    moments: list[float] = []
    for text in texts:
        moment = _read_moment(text)
        if moments and _TIME_OF_DAY.fullmatch(text):
            while 0 < moments[-1] - moment < longest_step_back:
                moment += _HOURS_IN_DAY
        moments.append(moment)
    return moments


def _read_moment(text: str) -> float:
    if time := _TIME_OF_DAY.fullmatch(text):
        return int(time["hour"]) + int(time["minute"]) / 60
    if date := _DATE.fullmatch(text):
        return _year_with_fraction(date)
    if _NUMBER.fullmatch(text):
        return read_number(text)
    raise LayoutError(f'when must be a year, YYYY-MM-DD, HH:MM or a number, not "{text}"')


def _year_with_fraction(date: re.Match[str]) -> float:
    try:
        moment = datetime.datetime(
            year=int(date["year"]),
            month=int(date["month"]),
            day=int(date["day"] or 1),
            hour=int(date["hour"] or 0),
            minute=int(date["minute"] or 0),
        )
    except ValueError:
        raise LayoutError(f'"{date.string}" is no date') from None
    since_new_year = moment - datetime.datetime(moment.year, 1, 1)
    return moment.year + since_new_year / _LONGEST_YEAR
