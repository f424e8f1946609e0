"""The benchmarks' files and their arithmetic. The items here are our own, in each benchmark's format."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindbrush.errors import InputError
from mindbrush.evaluation import BENCHMARKS
from mindbrush.evaluation.intervals import mean_of, weighted_mean
from mindbrush.evaluation.judge import Mark
from mindbrush.evaluation.raw_item import DataOptions
from mindbrush.evaluation.reading import read_items
from mindbrush.evaluation.scores import ItemResult, tabulate
from testbed.benchmarks import ENTRIES, EXAMPLE


def read(name, folder, *raw_items, **options):
    (folder / "data.json").write_text(json.dumps(raw_items, indent=1))
    return read_items(BENCHMARKS[name], [folder / "data.json"], DataOptions(**options))


def item_result(category, score, status="scored"):
    return ItemResult(id="1", category=category, request="", status=status, score=score)


def highest_grades(item):
    return [(criterion.name, criterion.highest) for criterion in item.rubric.criteria]


def score(name, item, *grades):
    marks = {}
    for criterion, grade in zip(item.rubric.criteria, grades, strict=True):
        marks[criterion.name] = Mark(
            name=criterion.name, claim="", grade=grade, lowest=criterion.lowest, highest=criterion.highest, reason=""
        )
    return BENCHMARKS[name].score(marks)


def test_mind_benchs_overall_follows_from_the_papers_categories():
    row = (0.54, 0.16, 0.62, 0.18, 0.40, 0.26, 0.54, 0.10, 0.16, 0.14)
    results = []
    for number, share in enumerate(row, 1):
        passes = round(50 * share)
        results += [item_result(f"{number}_x", 1.0)] * passes
        results += [item_result(f"{number}_x", 0.0)] * (50 - passes)
    table = tabulate(BENCHMARKS["mind-bench"], results[::-1])
    assert [score_row.score for score_row in table.categories] == pytest.approx(row)
    assert [round(score_row.score, 2) for score_row in (*table.groups, table.overall)] == [0.38, 0.24, 0.31]


@pytest.mark.parametrize(
    ("name", "row", "overall"),
    [
        ("wise-legacy", (0.83, 0.69, 0.84, 0.71, 0.85, 0.68), "0.78"),
        ("geneval++", (0.775, 0.700, 0.775, 0.750, 0.850, 0.775, 0.850), "0.782"),
        ("imagine", (7.416, 8.167, 8.557, 7.533), "7.862"),
    ],
)
def test_the_overall_score_follows_from_the_papers_categories(name, row, overall):
    results = [item_result(category, value) for category, value in zip(BENCHMARKS[name].weights, row, strict=True)]
    # More items in one category must not give it more weight.
    found = tabulate(BENCHMARKS[name], results + results[1:2] * 9).overall.score
    decimals = len(overall.partition(".")[2])
    assert f"{found:.{decimals}f}" == overall


@pytest.mark.parametrize(
    ("name", "file", "category", "grades", "expected"),
    [
        ("mind-bench", "8_12.png", "8_MathVerse", (1, 0), 0),
        ("mind-bench", "8_12.png", "8_MathVerse", (1, 1), 1),
        ("wise-legacy", "560.png", "Time", (1, 2, 0), (0.7 * 1 + 0.2 * 2) / 2),
        ("wise-verified", "560.png", "Space", (1,), 1),
        ("risebench", "images/causal_reasoning/causal_reasoning_1.png", "causal_reasoning", (5, 5, 4), 0),
        ("risebench", "images/causal_reasoning/causal_reasoning_1.png", "causal_reasoning", (5, 5, 5), 1),
        ("geneval++", "1.jpg", "counting", (1, 1, 0), 0),
        ("imagine", "7.png", "Hybridization", (9, 4, 6), 0.8 * 4 + 0.2 * 6),
    ],
)
def test_a_pictures_name_category_and_score(tmp_path, name, file, category, grades, expected):
    (item,) = read(name, tmp_path, ENTRIES[name])
    assert item.file == file
    assert item.category == category
    assert score(name, item, *grades) == pytest.approx(expected)


def test_risebench_judges_only_the_dimensions_that_apply(tmp_path):
    raw = ENTRIES["risebench"]
    raw_logical = {**raw, "index": "2", "category": "logical_reasoning", "reference_img": "answer.png"}
    free, logical = read("risebench", tmp_path, {**raw, "consistency_free": True}, raw_logical)
    assert highest_grades(free) == [("reasoning", 5), ("plausibility", 5)]
    assert highest_grades(logical) == [("reasoning", 1), ("consistency", 1)]
    assert logical.pictures == {"ORIGINAL": tmp_path / "input.png", "TRUTH": tmp_path / "answer.png"}

    marks = [Mark(name="reasoning", claim="", grade=grade, lowest=1, highest=5, reason="") for grade in (2, 5)]
    table = tabulate(BENCHMARKS["risebench"], [item_result("a", 0).replace(marks=(mark,)) for mark in marks])
    assert table.dimensions == {"reasoning": 25 * (3.5 - 1)}


def test_mind_benchs_unconfirmed_keys_are_listed_and_can_be_named(tmp_path):
    raw = {"Type": "1_News", "ID": 1, "Text": "a cat", "Src": "a.png", "Checklist": ["x"], "World_Knowledge": "t.png"}
    with pytest.raises(InputError, match=r"line 2: .*keys are: Type, ID, Text, Src, .*--prompt-key"):
        read("mind-bench", tmp_path, raw)
    (item,) = read("mind-bench", tmp_path, raw, prompt_key="text", picture_key="src")
    assert item.row.request == "a cat"
    assert item.row.pictures[0].name == "a.png"
    assert item.pictures["TRUTH"].name == "t.png"
    with pytest.raises(InputError, match="for the judge alone"):
        read("mind-bench", tmp_path, raw, prompt_key="text", picture_key="World_Knowledge")


def test_a_file_of_the_other_wise_version_is_noticed(tmp_path):
    with pytest.raises(InputError, match="other version"):
        read("wise-verified", tmp_path, ENTRIES["wise-legacy"])


def test_the_example_has_ten_categories_and_its_pictures():
    items = read_items(BENCHMARKS["mind-bench"], [EXAMPLE], DataOptions())
    assert [int(item.category.partition("_")[0]) for item in items] == list(range(1, 11))
    pictures = []
    for item in items:
        pictures.extend(item.row.pictures)
        pictures.extend(item.pictures.values())
    assert [path.is_file() for path in pictures] == [True] * 4


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["image", "class", "count"]), inner),
    max_leaves=4,
)


def all_keys():
    for name, raw in ENTRIES.items():
        for key in raw:
            yield name, key


@given(st.sampled_from(list(all_keys())), JSON)
def test_any_value_in_an_item_is_read_or_refused_with_its_line(tmp_path, place, value):
    name, key = place
    try:
        assert read(name, tmp_path, {**ENTRIES[name], key: value})[0].row.request
    except InputError as error:
        assert "line 2" in str(error)


def test_errors_and_missing_pictures_are_neither_passes_nor_failures():
    results = [
        item_result("1_a", 1),
        item_result("1_a", 0),
        item_result("1_a", None, "judge_error"),
        item_result("2_b", None, "missing"),
    ]
    table = tabulate(BENCHMARKS["mind-bench"], results)
    assert table.overall.score == 0.5
    assert table.overall.scored == 2
    assert table.overall.judge_errors == 1
    assert table.overall.missing == 1
    assert table.errors_as_failures == pytest.approx(1 / 3)
    assert table.unscored_as_failures == 0.25
    assert table.categories[1].score is None
    assert table.left_out == ("2_b",)


def test_intervals_hold_the_truth_about_95_times_in_100():
    passes = mean_of([1] * 27 + [0] * 23, 1)
    assert passes.low == pytest.approx(0.4040, abs=1e-4)
    assert passes.high == pytest.approx(0.6703, abs=1e-4)

    rng = random.Random(0)

    def sample(pass_rate):
        return mean_of([1 if rng.random() < pass_rate else 0 for _ in range(40)], 1)

    truth = (3 * 0.2 + 0.7) / 4
    hits = 0
    for _ in range(1000):
        estimate = weighted_mean([(3, sample(0.2)), (1, sample(0.7))])
        if estimate.low <= truth <= estimate.high:
            hits += 1
    assert 930 <= hits <= 975

    grades = mean_of([4, 6] * 50, 10)
    assert grades.low == pytest.approx(5 - 0.196, abs=0.03)
    assert grades.high == pytest.approx(5 + 0.196, abs=0.03)
