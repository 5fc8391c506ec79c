"""What QGIS loads and unloads."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsApplication

from .provider import ArchipelagoProvider

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from .desktop import Desktop


class ArchipelagoPlugin:
    def __init__(self, iface: QgisInterface | None) -> None:
        """There is no interface outside the desktop."""
        self.iface = iface
        self.provider: ArchipelagoProvider | None = None
        self.desktop: Desktop | None = None

    def initProcessing(self) -> None:
        """`qgis_process` calls only this; the desktop may call it before `initGui` too."""
        if self.provider is None:
            self.provider = ArchipelagoProvider()
            QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()
        if self.iface is not None:
            from .desktop import Desktop

            self.desktop = Desktop(self.iface)

    def unload(self) -> None:
        if self.desktop is not None:
            self.desktop.remove()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        self.provider = self.desktop = None
