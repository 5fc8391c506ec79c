"""Where the plugin's own files are."""

from pathlib import Path

RESOURCES = Path(__file__).parents[1] / "resources"
ICON = str(RESOURCES / "icon.svg")
SAMPLE = RESOURCES / "cities.csv"
