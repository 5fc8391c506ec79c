"""Archipelago: islands and continents in the density of a point layer."""


def classFactory(iface: object) -> object:
    """QGIS's entry point. It imports late, so that the engine works without QGIS."""
    from .plugin.plugin import ArchipelagoPlugin

    return ArchipelagoPlugin(iface)
