"""Loads the checkout, whatever its folder's name, as the package `archipelago`."""

import importlib.util
import sys
from pathlib import Path

from hypothesis import settings

ROOT = Path(__file__).parents[1]
spec = importlib.util.spec_from_file_location("archipelago", ROOT / "__init__.py")
sys.modules["archipelago"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["archipelago"])

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
