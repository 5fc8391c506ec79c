"""The Processing provider and its tools."""

from __future__ import annotations

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .resources import ICON
from .tools.catchments import CatchmentsTool
from .tools.continents import ContinentsTool
from .tools.geodesics import GeodesicsTool
from .tools.graph import GraphTool
from .tools.link import LinkTool
from .tools.link_latent import LinkLatentTool
from .tools.path import PathTool
from .tools.paths import PathsTool
from .tools.sea_levels import SeaLevelsTool
from .tools.structures import StructuresTool

TOOLS = (
    ContinentsTool,
    SeaLevelsTool,
    StructuresTool,
    PathTool,
    PathsTool,
    CatchmentsTool,
    GraphTool,
    GeodesicsTool,
    LinkTool,
    LinkLatentTool,
)


class ArchipelagoProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "archipelago"

    def name(self) -> str:
        return "Archipelago"

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def loadAlgorithms(self) -> None:
        for tool in TOOLS:
            self.addAlgorithm(tool())
