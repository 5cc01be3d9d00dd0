import re
from pathlib import Path

import pytest

GUIDE = Path(__file__).parents[2] / "docs" / "python.md"
LEARNER, FLEET, BIDDER = re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("sample", [LEARNER, FLEET], ids=["gymnasium", "pettingzoo"])
def test_the_learner_plays_a_day(capsys, sample):
    exec(sample, {})
    assert float(capsys.readouterr().out) > 0


def test_the_bidder_bids(run):
    result = run(["-c", BIDDER])
    assert result.returncode == 0, result.stderr
