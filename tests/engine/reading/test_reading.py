"""Reading pages and notes, and choosing passages from them."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindbrush.errors import SourceError
from mindbrush.reading.encoding import decode_text
from mindbrush.reading.files import read_note
from mindbrush.reading.pages import read_fragment, read_page
from mindbrush.reading.passages import best_passages
from mindbrush.support.text import contains, count_words, sentences

CHINESE = "雾岬灯塔是一座白色的方塔，有两道紫色条纹和绿色的铜屋顶。它建在海湾对面的黑色礁石上。"
FRENCH = "Le café près du phare ouvre à l'aube."


@pytest.mark.parametrize(
    ("text", "encoding", "declared", "header"),
    [
        (CHINESE, "gbk", "gb2312", ""),
        (CHINESE, "gbk", "", "text/html; charset=GBK"),
        (CHINESE, "gbk", "gbk", "text/html; charset=ISO-8859-1"),
        (CHINESE, "gbk", "utf-8", ""),
        (CHINESE, "gbk", "", ""),
        (CHINESE, "utf-8", "iso-8859-1", ""),
        (CHINESE, "utf-16", "", ""),
        (FRENCH, "cp1252", "", ""),
        ("It’s the “Phare” café – 5 €.", "cp1252", "iso-8859-1", ""),
        ("Šest žlutých sov", "iso8859-2", "iso-8859-2", ""),
        (FRENCH, "utf-16-le", "", ""),
        (FRENCH, "utf-8", "rot13", ""),
        ("Маяк стоит на чёрных скалах у входа в бухту.", "cp1251", "", ""),
    ],
)
def test_a_page_is_read_in_its_real_encoding(text, encoding, declared, header):
    meta = f'<meta charset="{declared}">' if declared else ""
    markup = f"<html><head>{meta}</head><body><p>{text}</p></body></html>"
    assert text in read_page(markup.encode(encoding), header).text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Náš maskot je žlutá sova s červenou šálou.", "cp1250"),
        ("Maják stojí na černých skalách u vjezdu do zálivu. Střecha je měděná.", "cp1250"),
        ("Ο φάρος είναι λευκός και έχει πράσινη στέγη.", "cp1253"),
        ("Άσπρος φάρος στην είσοδο του λιμανιού.", "cp1253"),
        ("Наш талисман: жёлтая сова в красном шарфе.", "cp1251"),
        ("Наш талисман: жёлтая сова в красном шарфе.", "koi8-r"),
        ("Маяк белый, крыша зелёная.", "cp1251"),
        ("Маяк белый, крыша зелёная.", "koi8-r"),
        ("Größe: 5 m", "cp1252"),
        ("a cat’s hat", "cp1252"),
    ],
)
def test_a_short_note_in_an_old_encoding_is_read(tmp_path, text, encoding):
    note = tmp_path / "note.txt"
    note.write_bytes(f"{text}\r\n".encode(encoding))
    assert read_note(note).text == text


def test_the_only_accent_of_a_long_text_may_be_at_its_end():
    text = "a plain line\n" * 30_000 + "café, 猫"
    assert decode_text(text.encode()) == text


def test_the_main_text_keeps_its_tables_and_loses_its_menus():
    story = "<p>The regatta was sailed on Sunday in a stiff wind, and three boats finished the long course.</p>" * 4
    table = "<table><tr><th>Boat</th><th>Sail</th></tr><tr><td>Petrel</td><td>ochre</td></tr>"
    table += "<tr><td>Tern</td><td>white</td></tr></table>"
    markup = "<nav><a href=/>Subscribe</a></nav><script>track()</script>"
    markup += f"<article>{story}{table}</article><footer>Cookies</footer>"
    text = read_page(f"<html><body>{markup}</body></html>".encode(), "text/html").text

    assert "Subscribe" not in text
    assert "track" not in text
    assert "Cookies" not in text
    assert best_passages("What sail has Petrel?", [text])[0].text == "Boat: Petrel; Sail: ochre"


def test_an_infobox_is_kept_and_footnotes_are_not():
    markup = (
        '<div><table><tr><th>Height</th><td>31 m<sup class="reference">[1]</sup></td></tr></table><p>A tower.</p></div>'
    )
    passages = best_passages("height", [read_fragment(markup, ["reference"])])
    assert [passage.text for passage in passages] == ["Height: 31 m", "A tower."]


def test_chinese_is_ranked_like_english():
    page = "港口每天都有渔船进出。\n市场在周末最热闹。\n" + CHINESE
    assert "紫色条纹" in best_passages("灯塔的条纹是什么颜色？", [page], max_chars=30)[0].text


def test_a_sentence_that_answers_with_a_pronoun_comes_along():
    page = "Boats are cheap. Nets are dear.\n" * 20 + "The lighthouse was rebuilt. It is purple now."
    assert best_passages("lighthouse", [page], max_chars=50)[0].text == "The lighthouse was rebuilt. It is purple now."


def test_sentences():
    text = 'Dr. Who met J. Doe at 3.5 km, e.g. there. "Hi." Yes! 好。“对。”完'
    assert sentences(text) == ["Dr. Who met J. Doe at 3.5 km, e.g. there.", '"Hi."', "Yes!", "好。", "“对。”", "完"]


def test_a_quote_must_be_whole_words():
    assert contains("It has 17 “red” sails.", '17 "RED" sails')
    assert not contains("It has 17 red sails.", "7 red sails")
    assert not contains("It was -5 °C.", "It was 5 °C")


PAGES = st.text(st.sampled_from([*"ab .\n#|-。灯"]), max_size=300)


@given(st.text(max_size=10), st.lists(PAGES, max_size=3), st.integers(0, 60), st.integers(1, 20))
def test_passages_keep_to_their_budgets(question, texts, chars, words):
    passages = best_passages(question, texts, max_chars=chars, words_per_page=words)
    assert len("\n".join(passage.text for passage in passages)) <= chars
    for page in range(len(texts)):
        assert sum(count_words(passage.text) for passage in passages if passage.page == page) <= words


TAGS = st.sampled_from(
    [b"<p>", b"<table>", b"<tr>", b"<td>", b"</table>", b"<h1>", b"<!--", b"%PDF-", b"charset=idna "]
)


@given(st.lists(TAGS | st.binary(max_size=8), max_size=12).map(b"".join))
def test_any_bytes_are_read_or_refused(data):
    assert isinstance(read_fragment(decode_text(data)), str)
    with contextlib.suppress(SourceError):
        read_page(data, "").text.encode()


def test_a_deeply_nested_page_does_not_overflow_the_stack():
    assert "top" in read_fragment("<p>top</p>" + "<div>" * 50_000)
    assert "top" in read_page(b"<html><body><p>top</p>" + b"<div>" * 50_000, "text/html").text
