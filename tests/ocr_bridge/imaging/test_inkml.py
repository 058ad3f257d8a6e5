import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr_bridge import imaging, limits, pipeline
from ocr_bridge.errors import BadFile
from ocr_bridge.formats.ink import without_annotations
from ocr_bridge.formats.source import Source
from ocr_bridge.imaging.inkml import read_inkml

HILT = [
    "0 0, 0 40", "0 20, 22 20", "22 0, 22 40",
    "36 0, 36 40",
    "50 0, 50 40, 70 40",
    "72 0, 100 0", "86 0, 86 40",
]  # fmt: skip
Y_THEN_X = '<channel name="T"/><channel name="Y" orientation="-ve"/><channel name="X"/>'


def ink(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">{body}</ink>'.encode()


def traces(*strokes):
    return ink("".join(f"<trace>{stroke}</trace>" for stroke in strokes))


def points(data):
    return [stroke.tolist() for stroke in read_inkml(data)]


def test_the_example_in_the_standard():
    trace = """1125 18432,'23'43,"7"-8,3-5,7 -3,6 2,6 8,3 6 T,2 4*T,3 6,3-6 F F"""
    [stroke] = points(traces(trace))
    assert stroke[:4] == [[1125, 18432], [1148, 18475], [1178, 18510], [1211, 18540]]
    assert stroke[-1] == [1584, 18823]


@pytest.mark.parametrize(
    ("trace", "expected"),
    [
        ("1.5 -2e1,\n .5\t#1F,", [[1.5, -20], [0.5, 31]]),
        ("1 2, * 3", [[1, 2], [1, 3]]),
        ("0 0, '2 '3, * *, !1 1", [[0, 0], [2, 3], [4, 6], [1, 7]]),
        ("1 2 1000, 3 4 1010", [[1, 2], [3, 4]]),
        ("+1+2 NaN", [[1, 2]]),
    ],
)
def test_ways_to_write_a_value(trace, expected):
    assert points(traces(trace)) == [expected]


@pytest.mark.parametrize(
    "body",
    [
        f"<traceFormat>{Y_THEN_X}</traceFormat><trace>9 2 1</trace>",
        f"<context><traceFormat>{Y_THEN_X}</traceFormat></context><trace>9 2 1</trace>",
        f"""<definitions><context xml:id="c"><inkSource><traceFormat>{Y_THEN_X}</traceFormat>
        </inkSource></context></definitions><trace contextRef="#c">9 2 1</trace>""",
        f"""<definitions><traceFormat xml:id="f">{Y_THEN_X}</traceFormat>
        <context xml:id="a" traceFormatRef="#f"/><context xml:id="b" contextRef="#a"/></definitions>
        <traceGroup contextRef="#b"><trace>9 2 1</trace></traceGroup>""",
        f"""<context><canvas><traceFormat><channel name="X"/><channel name="Y"/></traceFormat>
        </canvas><inkSource><traceFormat>{Y_THEN_X}</traceFormat></inkSource></context>
        <trace>9 2 1</trace>""",
        '<context xml:id="loop" contextRef="#loop"/><trace>1 -2</trace>',
    ],
)
def test_the_context_says_which_values_are_x_and_y(body):
    assert points(ink(body)) == [[[1, -2]]]


@pytest.mark.parametrize("name", ["8", "{8A1B-22}{4}", "+_1"])
def test_ids_that_xml_forbids_are_read_and_kept(name):
    data = ink(f'<trace xml:id="{name}">1 2</trace><traceGroup xml:id="{name}"/>')
    assert points(data) == points(without_annotations(Source("a.inkml", data))) == [[[1, 2]]]


def test_the_file_that_a_doctype_names_is_not_opened(tmp_path):
    (broken := tmp_path / "ink.dtd").write_text("<!BROKEN")
    assert points(f'<!DOCTYPE ink SYSTEM "{broken}">'.encode() + traces("1 2")) == [[[1, 2]]]


def transformed(mapping):
    return ink(
        f"""<definitions><canvasTransform xml:id="t">{mapping}</canvasTransform>
        <context xml:id="c" canvasTransformRef="#t"/></definitions>
        <trace contextRef="#c">1 2</trace><trace>1 2</trace>"""
    )


@pytest.mark.parametrize(
    ("mapping", "expected"),
    [
        ('<mapping type="identity"/>', [1, 2]),
        ('<mapping type="affine"><affine>0 -1 10, 1 0 20,</affine></mapping>', [8, 21]),
        (
            """<mapping type="affine"><bind source="T"/><bind source="X"/><bind source="Y"/>
            <bind target="Y"/><bind target="X"/><bind target="F"/>
            <matrix>0 1 0 20, 0 0 -1 10, 0 0 0 NaN</matrix></mapping>""",
            [8, 21],
        ),
    ],
)
def test_a_canvas_transform_places_the_traces_of_its_context(mapping, expected):
    assert points(transformed(mapping)) == [[expected], [[1, 2]]]


def test_a_highlighter_is_drawn_only_where_it_is_the_pen():
    marked = """<definitions><brush xml:id="b"><brushProperty name="rasterOp" value="maskPen"/>
        </brush></definitions><traceGroup brushRef="#b"><trace>0 1, 9 1</trace></traceGroup>"""
    assert points(ink(marked + "<trace>1 2</trace>")) == [[[1, 2]]]
    assert points(ink(marked)) == [[[0, 1], [9, 1]]]


def test_only_strokes_that_left_ink_are_drawn():
    body = """<definitions><trace>0 0</trace><trace xml:id="shown">1 1</trace></definitions>
        <trace type="penUp">2 2</trace><trace/><traceView traceDataRef="#shown"/>
        <trace xml:id="first" continuation="begin">3 3</trace>
        <trace continuation="end" priorRef="#first">4 4</trace>"""
    assert points(ink(body)) == [[[1, 1]], [[3, 3]], [[3, 3], [4, 4]]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_other_programs_save_them(encoding):
    text = f"""<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n<!-- Note -->
        <i:ink xmlns:i="http://www.w3.org/2003/InkML"><i:trace>0 0, 5 9</i:trace></i:ink>"""
    assert np.array_equal(imaging.decode(text.encode(encoding)), imaging.decode(traces("0 0, 5 9")))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (ink(""), "no pen strokes"),
        (traces("1 2")[:-3], "not well-formed"),
        (traces("1 2, 3"), "lacks its X or its Y"),
        (traces("1 2, 3 four"), "'3 four'"),
        (traces("1 2, 3 ?"), "where an X or a Y"),
        (traces("1 2, 3 1e999"), "too far away"),
        (ink('<traceFormat><channel name="T"/></traceFormat>'), "no X and Y"),
        (transformed('<mapping type="mathml"/>'), "not an affine matrix"),
        (traces(" " * limits.MAX_INK_BYTES), "limit of 16 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_ink_is_refused_with_its_cause(data, message):
    with pytest.raises(BadFile, match=message):
        imaging.decode(data)


coordinates = st.integers(-1000, 1000)
strokes = st.lists(
    st.lists(st.tuples(coordinates, coordinates), min_size=1), min_size=1, max_size=4
)


@given(strokes, st.sampled_from([1 / 64, 8, 1024]), coordinates)
def test_the_picture_does_not_depend_on_the_units(strokes, scale, shift):
    picture = imaging.draw_strokes(strokes)
    moved = [(np.array(stroke) + shift) * scale for stroke in strokes]
    assert picture.min() < 128
    assert np.array_equal(picture, imaging.draw_strokes(moved))


def test_a_page_gets_letters_as_large_as_a_word_does():
    word = read_inkml(traces(*HILT))
    page = [stroke + np.array([0, 80 * row]) for row in range(10) for stroke in word]
    assert imaging.draw_strokes(page).shape[1] == imaging.draw_strokes(word).shape[1]


def test_strokes_are_read_through_the_sandbox():
    reader = pipeline.Reader()
    assert reader.recognize([traces(*HILT)])[0].text == "HILT"
    reader.close()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_comment_may_come_first(tmp_path, encoding):
    commented = f"<!-- {'Terms of use. ' * 2000} -->{traces(*HILT).decode()}"
    (path := tmp_path / "word.inkml").write_text(commented, encoding)
    drawn = imaging.decode(pipeline.clean_image(path))
    assert np.array_equal(drawn, imaging.decode(traces(*HILT)))
