import contextlib
import datetime
import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindbrush.exact.calculator import Calculator
from mindbrush.exact.errors import ExactError
from testbed.chat import gap, plan
from testbed.engine import think


def result(*expressions):
    """Define the expressions as a, b and c, and return the last result as text."""
    calculator = Calculator(datetime.date(2026, 12, 25))
    for name, expression in zip("abc", expressions, strict=False):
        calculator.define(name, expression)
    return calculator.fill(f"<<{name}>>")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0.1 + 0.2", "0.3"),
        ("round(sin(pi/6))", "1"),
        ("tan(pi/4)", "1"),
        ("123456789 × 987654321", "121932631112635269"),
        ("1/3 + 1/7", "10/21"),
        ("-2^2 + 2(3 + 1)", "4"),
        ("(-8)^(1/3)", "-2"),
        ("round(2.5) + round(-0.125, 2)", "2.87"),
        ("degrees(atan2(1, 1)) + log10(1e3)", "48"),
        ("comb(52, 5) % 1000", "960"),
        ("floor(log(1000, 10)) + sin(pi) + (sqrt(2)^2 - 2)", "3"),
        ("6.6e-34 * sqrt(4)", "1.32e-33"),
        ("solve(3e8 * x = 6.6e-26)", "2.2e-34"),
        ('in_zone(time("2026-07-01T21:30-04:00"), "Asia/Tokyo")', "10:30 on Thursday, 2026-07-02 (Asia/Tokyo)"),
        ("solve(x^2 - 5x + 6 = 0)", "x = 2 or x = 3"),
        ("solve((x - 1)^3 (x + 2)^2 = 0, x)", "x = -2 or x = 1"),
        ("solve(x^2 + 1 = 0)", "no real solution"),
        ("solve(3x = 1)", "1/3"),
        ("solve(1/(x - 0.33) = 4)", "0.58"),
        ("solve(2^n = 1024)", "10"),
        ("solve(h + r = 35, 2h + 4r = 94)", "h = 23, r = 12"),
        ("today + days(100)", "Sunday, 2027-04-04"),
        ('date("2028-03-01") - date("2028-02-01")', "29 days"),
        ('add_months(date("2027-01-31"), 1)', "Sunday, 2027-02-28"),
        (
            'in_zone(time("2026-07-01 21:30", "America/New_York"), "Asia/Kolkata")',
            "07:00 on Thursday, 2026-07-02 (Asia/Kolkata)",
        ),
        ('time("2026-03-28 22:00", "Europe/Paris") + hours(6)', "05:00 on Sunday, 2026-03-29 (Europe/Paris)"),
        ('(time("2026-01-01 12:00", "UTC-3") - time("2026-01-01 12:00", "UTC+5:30")) / hours(1)', "8.5"),
    ],
)
def test_results(expression, expected):
    assert result(expression) == expected


def test_later_calculations_use_earlier_ones():
    assert result("solve(x^2 = 9)", "x2 - x1", "b / 4") == "1.5"
    assert result("solve(2x = 6)", "solve(y = x + 1)", "solve(5x = 10)") == "2"


@pytest.mark.parametrize(
    "expression",
    [
        "__import__('os').getcwd()",
        "().__class__",
        "open('x')",
        "[1] * 10**9",
        "'a' * 10**9",
        "max('a', 'b') * 10**9",
        "(lambda: 1)()",
        "9^9^9^9",
        "(10^300)^1000",
        "factorial(10^6)",
        "round(1, 10^9)",
        "1 << 10^9",
        "1e999",
        "1/0",
        "80 * 15% + 3",
        "today - hours(1)",
        "sqrt(-1)",
        "(-1)^0.5",
        "-" * 299 + "x",
        "1+" * 200 + "1",
        'time("2026-01-01", "../../etc/passwd")',
        "today + days(10^9)",
        "tan(pi/2)",
        "solve(sin(x) = 0)",
        "solve(x = x)",
        "solve(x*y = 6, x + y = 5)",
        "solve(x + y = 1, 2x + 2y = 2)",
        "solve(((x^10)^10)^10 = -1)",
    ],
    ids=lambda text: text[:30],
)
def test_what_is_code_or_unbounded_or_unsolvable_is_refused(expression):
    with pytest.raises(ExactError):
        result(expression)


@given(st.lists(st.integers(-20, 20), min_size=1, max_size=4), st.integers(1, 9))
def test_the_roots_of_any_product_are_found(roots, lead):
    calculator = Calculator(datetime.date.min)
    factors = "".join(f"(x - ({root}))" for root in roots)
    calculator.define("a", f"solve({lead}{factors} = 0)")
    found = [float(value) for name, value in calculator.values.items() if name.startswith("x") and name != "x"]
    assert found == pytest.approx(sorted(set(roots)), abs=1e-6)


@given(st.lists(st.fractions(-99, 99, max_denominator=9), min_size=1, max_size=5))
def test_fractions_stay_exact(numbers):
    product = " * ".join(f"({number})" for number in numbers)
    denominator = math.prod(number.denominator for number in numbers)
    numerator = math.prod(number.numerator for number in numbers)
    assert Fraction(result(f"{product} * {denominator}")) == numerator


tokens = st.sampled_from(
    [*"0129x.+-*/^%(),= ", "today", "days(", "max(", "round(", "abs(", "'a'", "pi", "True", "in_zone("]
)


@given(st.lists(tokens, max_size=8).map("".join))
def test_any_text_is_a_result_or_a_refusal(text):
    with contextlib.suppress(ExactError):
        assert result(text)


def reasoning(expression, conclusion="Exactly <<n>> pears.", **more):
    return {
        "calculations": [{"name": "n", "expression": expression}],
        "deductions": [{"gap": "G1", "conclusion": conclusion}],
        **more,
    }


@pytest.fixture
def reason(chat):
    def run(*replies):
        chat.script |= {"intent": plan(gap(1, "reasoning", "How many?")), "reason": list(replies)}
        return think(chat, "pears")

    return run


def test_a_computed_result_reaches_the_master_prompt_in_one_call(chat, reason):
    state = reason(reasoning("17 * 23"))
    assert chat.stages == ["intent", "reason", "review"]
    assert "Exactly 391 pears." in state.brief.prompt
    assert state.computed == ("17 * 23 = 391",)


def test_a_model_that_must_see_a_result_is_shown_it(chat, reason):
    state = reason(reasoning("2^10", "", needs_results=True), reasoning("2^10", "More than a thousand."))
    assert "2^10 = 1024" in chat.calls[2].text
    assert state.conclusions[0].text == "More than a thousand."


def test_a_calculation_that_keeps_failing_leaves_the_gap_open_rather_than_guessed(chat, reason):
    state = reason(reasoning("1/0"))
    assert chat.stages.count("reason") == 2
    assert state.conclusions == ()
    assert len(state.open_gaps()) == 1
    assert "divides by zero" in state.warnings[0]


def test_a_later_solve_leaves_no_result_of_an_earlier_one():
    calculator = Calculator(datetime.date(2026, 12, 25))
    calculator.define("a", "7")
    calculator.define("a", "solve(x^2 = 4)")
    assert calculator.fill("<<a>>") == "x = -2 or x = 2"

    calculator.define("b", "solve(2x = 6)")
    with pytest.raises(ExactError, match="has no result"):
        calculator.fill("<<x2>>")


def test_a_root_at_either_end_of_the_search_is_found():
    assert result("solve(abs(x) = 100)") == "x = -100 or x = 100"
