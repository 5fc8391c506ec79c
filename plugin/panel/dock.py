"""The panel: pick a layer, move the sea, and carry the level into the tool."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsApplication, QgsFieldProxyModel, QgsMapLayerProxyModel, QgsVectorLayer
from qgis.gui import QgsDockWidget, QgsFieldComboBox, QgsMapCanvas, QgsMapLayerComboBox
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt, QTimer, pyqtBoundSignal
from qgis.PyQt.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ..presentation.summary import counted, figure, percent
from .gauge import Gauge
from .overlay import Overlay
from .survey_task import Seascape, SurveyTask

# Milliseconds of quiet after an edit before the terrain is built again.
EDIT_PAUSE = 800


class SeaLevelDock(QgsDockWidget):
    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__("Sea Level")
        self.setObjectName("ArchipelagoSeaLevel")
        self.canvas = canvas
        self.layer: QgsVectorLayer | None = None
        self.task: SurveyTask | None = None
        self.overlay: Overlay | None = None
        self.sea_level: float | None = None

        self.layers, self.weights = QgsMapLayerComboBox(), QgsFieldComboBox()
        self.layers.setFilters(QgsMapLayerProxyModel.Filter.PointLayer)
        self.layers.setAllowEmptyLayer(True)
        self.layers.setLayer(None)
        self.weights.setFilters(QgsFieldProxyModel.Filter.Numeric)
        self.weights.setAllowEmptyFieldName(True)
        self.gauge, self.status = Gauge(), QLabel()
        self.status.setWordWrap(True)
        self.status.setTextFormat(Qt.TextFormat.PlainText)
        self.bar, self.cancel = QProgressBar(), QPushButton("Cancel")
        self.button = QPushButton("Islands and Continents at This Level…")
        self.pause = QTimer(self, singleShot=True, interval=EDIT_PAUSE)
        self._arrange()

        self.layers.layerChanged.connect(self._choose)
        self.layers.activated.connect(self._retry)
        self.weights.fieldChanged.connect(self._start_over)
        self.gauge.moved.connect(self.set_sea_level)
        self.cancel.clicked.connect(lambda: self.task and self.task.cancel())
        self.button.clicked.connect(self._open_tool)
        self.pause.timeout.connect(self._survey)
        self.closed.connect(self.release)
        self._survey()

    def set_sea_level(self, sea_level: float) -> None:
        if self.overlay is None:
            return
        self.sea_level, seascape = sea_level, self.overlay.seascape
        self.overlay.show(sea_level)
        self.gauge.set_level(sea_level)
        tides, levels = seascape.shorelines.tides, np.array([sea_level])
        self.status.setText(
            f"Sea level: {figure(sea_level, 15)} {seascape.unit}\n"
            f"{counted(tides.count_islands(levels)[0], 'island')}, "
            f"{percent(tides.land_share(levels)[0])} dry"
        )

    def release(self) -> None:
        """Let go of the layer, stop any work, and leave the map as it was."""
        self.layers.setLayer(None)

    def _arrange(self) -> None:
        form, work, whole = QFormLayout(), QHBoxLayout(), QVBoxLayout(body := QWidget())
        form.addRow("Points", self.layers)
        form.addRow("Weight", self.weights)
        work.addWidget(self.bar)
        work.addWidget(self.cancel)
        whole.addLayout(form)
        whole.addWidget(self.status)
        whole.addLayout(work)
        whole.addWidget(self.gauge, stretch=10)
        whole.addWidget(self.button)
        whole.addStretch(1)
        self.setWidget(body)

    def _choose(self, layer: QgsVectorLayer | None) -> None:
        if self.layer is not None and not sip.isdeleted(self.layer):
            for signal in _changes(self.layer):
                signal.disconnect(self._wait_for_quiet)
            self.layer.willBeDeleted.disconnect(self.release)
        self.layer = layer
        if layer is not None:
            for signal in _changes(layer):
                signal.connect(self._wait_for_quiet)
            layer.willBeDeleted.connect(self.release)
        self.weights.blockSignals(True)
        self.weights.setLayer(layer)
        self.weights.setField("")
        self.weights.blockSignals(False)
        self._start_over()

    def _wait_for_quiet(self) -> None:
        self.pause.start()

    def _retry(self) -> None:
        if self.task is None and self.overlay is None:
            self._survey()

    def _start_over(self) -> None:
        self.sea_level = None
        self._survey()

    def _survey(self) -> None:
        self.pause.stop()
        stale, self.task = self.task, None
        if stale is not None:
            stale.cancel()
        if self.layer is None:
            self._show("Pick a point layer, then drag the sea up and down.")
            return
        self.task = task = SurveyTask(self.layer, self.weights.currentField())
        self._show("Building the terrain…")
        task.progressChanged.connect(self._advance)
        task.taskCompleted.connect(self._finish)
        task.taskTerminated.connect(self._finish)
        QgsApplication.taskManager().addTask(task)

    def _advance(self, done: float) -> None:
        self.bar.setValue(round(done))

    def _finish(self) -> None:
        if self.task is not None and self.sender() is self.task:
            outcome, self.task = self.task.outcome, None
            self._show(outcome)

    def _show(self, outcome: Seascape | str) -> None:
        """A terrain, or a message in its place."""
        if self.overlay is not None:
            self.overlay.remove()
        seascape = outcome if isinstance(outcome, Seascape) else None
        self.overlay = Overlay(self.canvas, seascape) if seascape else None
        self.gauge.set_seascape(seascape)
        self.button.setEnabled(seascape is not None)
        self.bar.setValue(0)
        for widget in (self.bar, self.cancel):
            widget.setVisible(self.task is not None)
        if isinstance(outcome, str):
            self.status.setText(outcome)
        else:
            self.set_sea_level(self.sea_level or float(outcome.levels.sea_level[0]))

    def _open_tool(self) -> None:
        import processing

        settings = {"SEA_LEVEL": self.sea_level, "WEIGHT": self.weights.currentField() or None}
        if processing.execAlgorithmDialog(
            "archipelago:continents", {"INPUT": self.layer, **settings}
        ):
            # The result is on the map now, and must not be under water.
            self.release()


def _changes(layer: QgsVectorLayer) -> list[pyqtBoundSignal]:
    return [
        layer.dataChanged,
        layer.layerModified,
        layer.subsetStringChanged,
        layer.crsChanged,
        layer.afterRollBack,
    ]
