import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydantic import ValidationError

from mindbrush.errors import InputError
from mindbrush.pictures import Picture
from mindbrush.state import (
    Attempt,
    Brief,
    Candidate,
    Citation,
    Conclusion,
    Fact,
    Gap,
    Reference,
    State,
    UserPicture,
    Verdict,
)

texts = st.text(max_size=20)
pictures = st.builds(
    Image.new, st.just("RGB"), st.tuples(st.integers(1, 8), st.integers(1, 8)), st.integers(0, 0xFFFFFF)
).map(Picture.from_image)
citations = st.builds(Citation, source=texts, title=texts, url=texts, author=texts)


def some(values):
    return st.lists(values, max_size=3).map(tuple)


def with_candidates_for_its_gaps(state):
    """A valid state has no candidate for a gap that it lacks."""
    pairs = itertools.product(state.candidates, state.gaps)
    return state.replace(candidates=tuple(candidate.replace(gap=gap.id) for candidate, gap in pairs))


states = st.builds(
    State,
    request=texts,
    today=st.dates(),
    pictures=some(st.builds(UserPicture, picture=pictures, role=st.sampled_from([None, "canvas"]))),
    gaps=some(
        st.builds(Gap, id=texts, kind=st.sampled_from(["fact", "reasoning"]), question=texts, depends_on=some(texts))
    ),
    facts=some(st.builds(Fact, id=texts, gap=texts, text=texts, quote=texts, citation=citations)),
    candidates=some(st.builds(Candidate, gap=texts, picture=pictures, citation=citations)),
    conclusions=some(st.builds(Conclusion, gap=texts, steps=some(texts), text=texts)),
    brief=st.none()
    | st.builds(
        Brief,
        prompt=texts,
        plain_prompt=texts,
        mode=st.just("edit"),
        references=some(st.builds(Reference, id=texts, origin=st.just("found"), picture=pictures, subject=texts)),
    ),
    warnings=some(texts),
).map(with_candidates_for_its_gaps)
json_values = st.recursive(
    st.none() | st.integers() | texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=5
)


@given(states)
def test_a_state_survives_json(state):
    assert State.from_json(state.to_json()) == state


@given(st.sampled_from(list(State.model_fields)), json_values)
def test_a_damaged_state_loads_or_is_refused_clearly(field, value):
    text = json.dumps({**State.start("a cat").to_dict(), field: value})
    try:
        assert isinstance(State.from_json(text), State)
    except InputError as error:
        assert "state" in str(error)


@pytest.mark.parametrize("text", ["", "[]", "[" * 100_000, '{"version": 2}'])
def test_what_is_no_state_of_this_version_is_refused(text):
    with pytest.raises(InputError):
        State.from_json(text)


def test_a_state_is_immutable_and_prints_no_pixels():
    state = State.start("a cat", [UserPicture(picture=Picture.from_image(Image.effect_noise((300, 300), 50)))])
    with pytest.raises(ValidationError):
        state.request = "a dog"
    assert len(str(state)) < 2000
    assert len(json.dumps(state.to_dict(pixels=False))) < 2000


def test_too_many_pictures_and_two_canvases_are_refused():
    canvas = UserPicture(picture=Picture.from_image(Image.new("RGB", (1, 1))), role="canvas")
    with pytest.raises(InputError, match="limit is 12"):
        State.start("a cat", [canvas] * 13)
    with pytest.raises(InputError, match="Only one"):
        State.start("a cat", [canvas] * 2)


@pytest.mark.parametrize("damage", ["chosen", "verdict", "loop"])
def test_a_state_that_refers_to_what_it_lacks_is_refused(damage):
    brief = Brief(prompt="a", plain_prompt="a", mode="generate", edit_of=0 if damage == "loop" else None)
    verdicts = (Verdict(claim="K9", result="pass", reason=""),) if damage == "verdict" else ()
    attempt = Attempt(picture=Picture.from_image(Image.new("RGB", (1, 1))), brief=brief, verdicts=verdicts)
    state = State.start("a").replace(attempts=(attempt,), chosen=1 if damage == "chosen" else 0)
    with pytest.raises(InputError, match="damaged"):
        State.from_json(state.to_json())
