"""Loading the engine and the libraries under it.

They load on first use, since they would add half a second to every start of QGIS, and on the
main thread, since a first import of a compiled module in a worker thread can crash it.
"""

from __future__ import annotations

from importlib import import_module

from qgis.core import QgsProcessingException

ENGINE = ("numpy", "scipy", "shapely", "pyproj", "osgeo.gdal", "..algorithms")
REPORT = ("matplotlib", ".presentation.report", ".presentation.link_report")


def load(modules: tuple[str, ...]) -> None:
    """Import modules, or raise an error that says what to install."""
    for module in modules:
        try:
            import_module(module, __package__)
        except ImportError as error:
            library = (error.name or module).partition(".")[0]
            raise QgsProcessingException(
                f"Archipelago needs the Python library {library}, which QGIS could not load "
                f"({error}). Install it with the package manager that installed QGIS, for "
                f"example 'sudo apt install python3-{library}', and start QGIS again."
            ) from error
