import pytest
import torch

from ocr_bridge.errors import BadFile
from ocr_bridge.page import Word, quad_of
from ocr_bridge.train.pretrain.muon import Muon
from ocr_bridge.train.pretrain.real_data import corrected, load_recordings


def test_read_words_take_their_text_from_the_line_label_where_the_two_match_up():
    read = ["Sdeleno", "mini", "sterstva", "dne", "brezna"]
    words = [Word(text, quad_of(100 * i, 0, 100 * i + 90, 20)) for i, text in enumerate(read)]
    found = list(corrected(words, "Sděleno ministerstva dne 11. března"))
    assert [word.text for word in found[:2]] == ["Sděleno", "ministerstva"]
    assert found[1].box == (100, 0, 290, 20)
    assert not any("11." in word.text for word in found)


def test_a_file_that_holds_no_strokes_is_refused(tmp_path):
    (tmp_path / "ink.jsonl.gz").write_text("not gzip")
    with pytest.raises(BadFile, match="pen strokes"):
        load_recordings(tmp_path / "ink.jsonl.gz")


def test_muon_turns_weights_towards_the_least_loss_and_keeps_their_size():
    torch.manual_seed(0)
    weight, target = torch.randn(8, 4, 3, 3, requires_grad=True), torch.randn(8, 4, 3, 3)
    size, muon = weight.detach().norm(), Muon([weight])
    muon.param_groups[0]["lr"] = 0.02
    for _ in range(150):
        muon.zero_grad()
        (weight - target).square().sum().backward()
        muon.step()
    assert torch.cosine_similarity(weight.flatten(), target.flatten(), 0) > 0.95
    assert torch.isclose(weight.norm(), size)
