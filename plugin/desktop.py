"""The toolbar button and the menu."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import (
    QgsApplication,
    QgsProcessingException,
    QgsProcessingModelAlgorithm,
    QgsProject,
    QgsVectorLayer,
)
from qgis.gui import QgisInterface
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction

from . import libraries
from .resources import ICON, MODELS, SAMPLES

if TYPE_CHECKING:
    from .panel.dock import SeaLevelDock

MENU = "&Archipelago"


class Desktop:
    def __init__(self, iface: QgisInterface) -> None:
        self.iface = iface
        self.dock: SeaLevelDock | None = None
        self.actions: list[QAction] = []
        self.toggle = self._add("Sea Level Panel", self._toggle_panel)
        self.toggle.setIcon(QIcon(ICON))
        self.toggle.setCheckable(True)
        iface.addToolBarIcon(self.toggle)
        self._add("Add Sample Data", add_samples)
        for path in sorted(MODELS.glob("*.model3")):
            title = path.stem.replace("_", " ").capitalize()
            self._add(f"Example Model: {title}…", partial(open_model, path))

    def remove(self) -> None:
        self._remove_panel()
        self.iface.removeToolBarIcon(self.toggle)
        for action in self.actions:
            self.iface.removePluginMenu(MENU, action)
            sip.delete(action)

    def _add(self, title: str, act: Callable[[], object]) -> QAction:
        self.actions.append(action := QAction(title, self.iface.mainWindow()))
        action.triggered.connect(lambda: act())
        self.iface.addPluginToMenu(MENU, action)
        return action

    def _toggle_panel(self) -> None:
        if not self.toggle.isChecked():
            self._remove_panel()
            return
        try:
            libraries.load(libraries.ENGINE)
        except QgsProcessingException as error:
            self.toggle.setChecked(False)
            self.iface.messageBar().pushCritical("Archipelago", str(error))
            return
        if self.dock is None:
            from .panel.dock import SeaLevelDock

            self.dock = SeaLevelDock(self.iface.mapCanvas())
            self.dock.openedStateChanged.connect(self.toggle.setChecked)
            self.iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self.dock.setUserVisible(True)
        self.dock.layers.setLayer(self.iface.activeLayer())

    def _remove_panel(self) -> None:
        if self.dock is not None:
            self.dock.release()
            self.iface.removeDockWidget(self.dock)
            sip.delete(self.dock)
            self.dock = None


def add_samples() -> None:
    layers = [QgsVectorLayer(str(path), name) for name, path in SAMPLES.items()]
    QgsProject.instance().addMapLayers(layers)


def open_model(path: Path) -> None:
    """In the model designer, as a copy: saving it must not change the plugin's file."""
    from processing.modeler.ModelerDialog import ModelerDialog

    model = QgsProcessingModelAlgorithm()
    model.fromFile(str(path))
    model.setProvider(QgsApplication.processingRegistry().providerById("model"))
    ModelerDialog.create(model).show()
