"""The values in a batch's file, as people and spreadsheets write them."""

import re

from ..errors import InputError
from ..support.text import fold, shorten

BLANK_CELLS = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")

_RANDOM_SEED_CELLS = (*BLANK_CELLS, "-1", "random")
_SEED_LIMIT = 2**64
# "1.000" is one in some countries and a thousand in others.
_AMBIGUOUS_NUMBER = re.compile(r"(\d{1,3})[.,]000")
# Digits in groups of three, such as "20,261" or "1 234 567".
_GROUPED_NUMBER = re.compile(r"\d{1,3}([ ,.'’]\d{3})+")
# "7", "7.0" or "7,00".
_WHOLE_NUMBER = re.compile(r"(\d{1,20})([.,]0+)?")


def parse_seed(text: str) -> int | None:
    """Return None if the cell asks for no particular seed."""
    number = fold(text).lstrip("'+")  # In a spreadsheet, a leading apostrophe marks a number as text.
    if number in _RANDOM_SEED_CELLS:
        return None
    ambiguous = _AMBIGUOUS_NUMBER.fullmatch(number)
    if ambiguous:
        raise InputError(f'the seed "{text}" could be {ambiguous[1]} or {ambiguous[1]}000. Write it with digits alone.')
    if _GROUPED_NUMBER.fullmatch(number):
        number = re.sub(r"\D", "", number)
    whole = _WHOLE_NUMBER.fullmatch(number)
    if not whole or int(whole[1]) >= _SEED_LIMIT:
        hint = " A spreadsheet has rounded it: format the column as text." if "e+" in number else ""
        raise InputError(f'the seed "{shorten(text, 40)}" is not a whole number from 0 to 2^64 - 1.{hint}')
    return int(whole[1])
