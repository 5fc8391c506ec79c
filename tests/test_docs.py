import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("page", "name", "value"),
    [("README.md", "result.continent_count", 2), ("docs/python.md", "labels.max()", 2)],
)
def test_the_examples_run(page, name, value):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL))
    names = {}
    exec(code, names)
    assert eval(name, names) == value
