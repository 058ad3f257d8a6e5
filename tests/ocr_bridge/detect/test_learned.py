import numpy as np
import pytest

from ocr_bridge.detect import maps
from ocr_bridge.detect.learned import lines_in


def lines_of(core):
    scores = np.zeros((maps.CHANNELS, *core.shape), np.float32)
    scores[maps.CORE], scores[maps.WORD], scores[maps.COS] = np.where(core, 5, -5), 5, 1
    return lines_in(scores, maps.STRIDE, (0, 0))


def test_two_lines_that_a_brace_joins_are_still_two():
    core = np.zeros((60, 200), bool)
    core[20:23, 10:190] = core[30:33, 10:170] = core[20:33, 10:13] = True
    upper, lower = lines_of(core)
    assert (upper.middle[1], lower.middle[1]) == pytest.approx((43, 63), abs=1)


def test_a_curved_line_stays_whole():
    core, columns = np.zeros((60, 200), bool), np.arange(10, 190)
    for thickness in range(3):
        core[20 + thickness + (columns - 100) ** 2 // 400, columns] = True
    assert len(lines_of(core)) == 1
