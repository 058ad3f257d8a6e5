import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dropturk.base.errors import Refused
from dropturk.jobs.kinds.patterns import compile_pattern

atoms = st.sampled_from(
    [
        "a",
        "b",
        "1",
        ".",
        r"\d",
        r"\W",
        r"\.",
        "[ab]",
        "[^a]",
        r"[\d.-]",
        "[a-c1]",
        r"[^\W\d]",
        r"[\w-]",
    ]
)
repeats = st.sampled_from(["?", "*", "+", "{2}", "{1,}", "{0,2}", "{,1}", "+?"])
patterns = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("{}|{}".format, inner, inner),
        st.builds("({}){}".format, inner, repeats),
    ),
    max_leaves=5,
)


@settings(max_examples=300)
@given(patterns, st.lists(st.text("ab1.-é", max_size=4), min_size=8, max_size=8))
def test_it_means_what_a_regular_expression_means(pattern, texts):
    for text in texts:
        assert compile_pattern(pattern)(text) == bool(re.fullmatch(pattern, text))


@settings(max_examples=300)
@given(st.text("ab()[]{}|*+?^$\\-,.0129dw:", max_size=10))
def test_any_text_compiles_or_is_refused_in_words(pattern):
    try:
        outcome = compile_pattern(pattern)("ab")
    except Refused as reason:
        outcome = str(reason)
    assert outcome in (True, False) or outcome.startswith("The pattern")


@pytest.mark.parametrize(
    ("pattern", "fits", "does_not"),
    [
        (r"^\d{2}/\d{2}$", "14/03", "14/035"),
        (r"\d+", "0012", "١٢"),
        (r"\w+", "हिन्दी_Müller", "a-b"),
        (r"^yes$|^no$", "no", "yesno"),
        (r"[\W\d]+", "€‿-1", "_"),
        (r"\€\d{02}[^]", "€12^", "€1{02}^"),
        (r"\w{1,140}", "ж" * 140, "ж" * 141),
        (r"(?:\$|€)\s?\S", "€ 𝒳", "€  "),
    ],
)
def test_it_matches_whole_texts_in_any_script(pattern, fits, does_not):
    assert compile_pattern(pattern)(fits)
    assert not compile_pattern(pattern)(does_not)


@pytest.mark.parametrize("pattern", ["(a+)+b", "(a|aa)*b", "(.*){20}b", "(a?){30}a{30}b"])
def test_patterns_that_hang_a_backtracking_engine_come_to_an_end(pattern):
    assert not compile_pattern(pattern)("a" * 1000)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(a", r"missing \)"),
        ("a)", r"unexpected \)"),
        (r"[\w", r"Write \\\["),
        (r"(a)\1", "Only"),
        ("(?=a)", "invalid perl operator"),
        (r"\p{L}", "Only"),
        ("$5", r"Write \\\$"),
        ("a{2", r"Write \\{"),
        ("[z-a]", "invalid character class range"),
        ("a{3,1}", "invalid repetition size"),
        ("((){99999999}){99999999}", "invalid repetition size"),
        (r"\w{999}\w{999}", "too large"),
    ],
)
def test_what_it_cannot_run_is_refused_with_the_cause(pattern, cause):
    with pytest.raises(Refused, match=cause):
        compile_pattern(pattern)
