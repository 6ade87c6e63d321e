import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.readers.html_tags import without_tags
from scoring.readers.markup import read_markup, split_at_blank_lines, write_markup


@pytest.mark.parametrize(
    ("text", "segments", "is_sound"),
    [
        ("<p>a<br>b</p>\n<p>c <br/> d</p>", ["a b", "c d"], True),
        ("```html\n<p>a</p><p></p>\n```", ["a", ""], True),
        ("<p>a &amp; b &lt;p&gt; &#39; ?x&copy=1</p>", ["a & b <p> ' ?x&copy=1"], True),
        ("<p>I <3 <name>, P < D, <40 -> b</p>", ["I <3 <name>, P < D, <40 -> b"], True),
        ('<p>a<b>b</b> <a href="x">c</a></br>d</p>', ["ab c d"], True),
        ('<p><font color="red">a</font> m<sup>2</sup> <sub>b</p>', ["a m2 b"], True),
        ("<p><table><tr><td>a<td>b</td></tr></table></p>", ["a b"], True),
        ('<p>a<o:p></o:p> <x/><seg\nid="1">b <q cite=x>c</q></p>', ["a b c"], True),
        ("<translation><p>a</p><p>b</p></translation>", ["a", "b"], True),
        (
            '<!DOCTYPE html><html><head><meta charset="utf-8"><style>p {a: b}</style></head>'
            "<body><!-- <p>c</p> --><p>a</p></body></html>",
            ["a"],
            True,
        ),
        ("<p>a < b, a<b and c>d, x<y z=3 or q>w</p>", ["a < b, a<b and c>d, x<y z=3 or q>w"], True),
        ("<p><a@b.org> <http://b.org/> <!-- c</p>", ["<a@b.org> <http://b.org/> <!-- c"], True),
        ("<!-- <p> -->a", ["a"], False),
        ('<p>{"a": "b"}</p>', ['{"a": "b"}'], True),
        ("<p>a</p> b</p>\n<p>c</p> d", ["a b", "c d"], False),
        ("<p>a<p>b< /p><п>c</p)<P class='x'>d</p", ["a", "b", "c", "d"], False),
        ("Here it is:\n<p>a</p>", ["Here it is: a"], False),
        ("a</p>\n<p>b</p>", ["a", "b"], False),
        ("&lt;p&gt;a&lt;/p&gt;&lt;p&gt;b&lt;/p&gt;", ["a", "b"], False),
    ],
)
def test_paragraphs(text, segments, is_sound):
    marked = read_markup(text)
    assert (marked.form, marked.is_sound) == ("paragraphs", is_sound)
    assert list(marked.segments.values()) == segments


@pytest.mark.parametrize(
    ("text", "segments", "is_sound"),
    [
        (
            '```json\n{"a": "<b>{{n}}</b>", "b": "<p>", "c": " <name>  <3"}\n```',
            {"a": "{{n}}", "b": "", "c": " <name>  <3"},
            True,
        ),
        ('```json\n[\n "x",\n "y",\n]', {"1": "x", "2": "y"}, True),
        ('{"m": {"a": "x", "n": 1}, "l": [{"a": "y"}]}', {"m.a": "x", "l.1.a": "y"}, True),
        ("{}", {"1": ""}, True),
        ('{"a": "Say "hi", now", "b": "y"}', {"a": 'Say "hi", now', "b": "y"}, False),
        ('{\n"a": "x"\n"b": "cut o', {"a": "x", "b": "cut o"}, False),
        ('Sure:\n```json\n{"a": "x"}\n```\nThe "end"', {"a": "x"}, False),
        ('"a": "x",\n"b": "y"', {"a": "x", "b": "y"}, False),
        ("{“a”: “x”, „b“: „y“}", {"a": "x", "b": "y"}, False),
        ("{'a': 'it's', 'b': 'y'}", {"a": "it's", "b": "y"}, False),
        ('{a: "x", b.c: "y"}', {"1": "x", "2": "y"}, False),
        ('{"a": "x", "a": "y"}', {"a": "x y"}, False),
        ('["\\ud800 \\q"]', {"1": "\ufffd \\q"}, False),
    ],
)
def test_json(text, segments, is_sound):
    assert read_markup(text)[1:] == (segments, is_sound)


def test_speech_is_one_segment_whatever_it_quotes():
    assert read_markup('[laughs] a\n\n["b"]', is_speech=True).segments == {"1": '[laughs] a ["b"]'}


def test_a_document_without_paragraphs_loses_its_tags_too():
    marked = read_markup("<answer>\n\n<h1>a</h1>\n\nb <3\n\n</answer>")
    assert marked[:2] == ("plain", {"1": "a", "2": "b <3"})


def test_blank_lines():
    assert split_at_blank_lines("a\r\n \r\nb\nc\n\n\nd\r") == ["a", "b\nc", "\nd\r"]


TEXTS = st.text('ab "\\:,{}[]<>/p&;`\n“é😀', max_size=12)
UNTAGGED = TEXTS.filter(lambda text: without_tags(text) == text)


@given(st.dictionaries(TEXTS, UNTAGGED, min_size=1), st.sampled_from([None, 2]), st.booleans())
def test_sound_json_is_read_as_the_json_module_reads_it(values, indent, ensure_ascii):
    text = json.dumps(values, indent=indent, ensure_ascii=ensure_ascii)
    assert read_markup(text) == ("object", values, True)
    assert read_markup(write_markup("object", values)) == ("object", values, True)
    assert list(read_markup(write_markup("list", values)).segments.values()) == [*values.values()]


PIECES = [
    "<p>",
    "</p>",
    "<br>",
    "<!--",
    "-->",
    "```json\n",
    '"',
    "'",
    "\\",
    "\\ud83d",
    *"{}[]:,a\n<&;",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_any_text_has_a_segment_that_can_be_stored(pieces):
    marked = read_markup("".join(pieces))
    assert marked.segments
    assert marked.text.encode().decode() == marked.text


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match="deeper than the limit"):
        read_markup('["a",' + "[" * 1000)
