"""Where the plugin's own files are."""

from pathlib import Path

RESOURCES = Path(__file__).parents[1] / "resources"
ICON = str(RESOURCES / "icon.svg")
MODELS = RESOURCES / "models"
CITIES = RESOURCES / "cities.csv"
SAMPLES = {
    "Airports, old list": RESOURCES / "airports_old.csv",
    "Airports, new list": RESOURCES / "airports_new.csv",
    "Cities": CITIES,
}
