"""The slips that are easy to make when a source, a profile or a block is added."""

import pytest

from mindbrush.profiles.base import Profile
from mindbrush.support.registry import load_entries


def test_entries_go_by_their_own_name_in_the_order_given():
    found = load_entries("mindbrush.profiles", "text_only.TEXT_ONLY", "qwen.QWEN")
    assert list(found) == ["text-only", "qwen"]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["clock"], 'write "clock" as "file.Name"'),
        (["clock.Clock"], '"clock.Clock" has no `name`'),
        (["clock.CLOCK", "clock.CLOCK"], 'both have the name "clock"'),
    ],
)
def test_a_wrong_line_is_named(entries, message):
    with pytest.raises(ValueError, match=message):
        load_entries("mindbrush.layout.blocks", *entries)


@pytest.mark.parametrize("picture_name", ["", "Image A", "Image {slot}"])
def test_a_profile_with_slots_must_say_what_its_pictures_are_called(picture_name):
    with pytest.raises(ValueError, match="picture_name"):
        Profile(name="toy", slots=2, picture_name=picture_name)
