from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.consensus import score_simulated, simulated
from dropturk.quality.consensus import Answer, consensus


def label_of(*texts):
    return consensus(Answer("t", f"w{n}", text) for n, text in enumerate(texts))["t"]


def test_sentences_are_merged_word_by_word_keeping_case_and_punctuation():
    label = label_of(
        "Dear Sir, your order of 12.50 has shiped today.",
        "Dear Sir, you order of 12.50 has shipped today.",
        "dear sir your order of 1250 has shipped today",
    )
    assert label.text == "Dear Sir, your order of 12.50 has shipped today."


def test_case_decides_between_one_word_answers():
    assert label_of("NA", "na", "NA").text == "NA"


def test_composed_and_decomposed_accents_are_one_answer():
    assert label_of("cafe", "caf\u00e9", "cafe\u0301").text == "caf\u00e9"


def test_a_worker_who_answers_twice_has_one_vote():
    answers = [Answer("t", "a", "x")] * 3 + [Answer("t", "b", "y"), Answer("t", "c", "y")]
    assert consensus(answers)["t"].text == "y"


def test_a_flag_can_win_among_sentences():
    answers = [Answer("t", worker, "", "unreadable") for worker in "ab"]
    answers.append(Answer("t", "c", "a guess at what it says"))
    assert consensus(answers)["t"][:2] == ("", "unreadable")


def test_words_beat_a_majority_and_know_how_sure_they_are():
    score = score_simulated(simulated("words", 1, tasks=1500))
    assert score["accuracy"] > score["majority_accuracy"] + 1
    assert score["calibration_error"] < 1.5


def test_lines_beat_a_majority_and_know_how_sure_they_are():
    score = score_simulated(simulated("lines", 6, tasks=600))
    assert score["accuracy"] > score["majority_accuracy"] + 10
    assert score["calibration_error"] < 6


texts = st.lists(st.sampled_from(["a", "B,", "0012", "=1+1", "—", "שלום"]), max_size=9).map(
    " ".join
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.builds(Answer, st.sampled_from("123"), st.sampled_from("abcd"), texts)))
def test_every_task_gets_a_label_and_unanimous_text_is_kept(answers):
    labels = consensus(answers)
    assert labels.keys() == {answer.task for answer in answers}
    for task, label in labels.items():
        typed = {answer.text for answer in answers if answer.task == task}
        assert len(typed) > 1 or label.text in typed
        assert 0 <= label.confidence <= 1
