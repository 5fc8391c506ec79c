"""The islands, drawn over the map. It is no layer, so the project stays as it is."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsCoordinateTransform, QgsPointXY
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtGui import QColor, QImage, QPixmap
from qgis.PyQt.QtWidgets import QGraphicsPixmapItem

from ...algorithms.arrays import Floats, Integers
from ..layers.frame import transformed
from ..presentation.styles import SEA, colour
from .survey_task import Seascape

# The map shows faintly through the water.
WATER = QColor(240, 246, 250, 225)
COLOURS = np.array([*(colour(n, n // 8).rgba() for n in range(256)), SEA.rgba()], np.uint32)


class Overlay:
    """Each pixel knows its site, so a new sea level only recolours pixels."""

    def __init__(self, canvas: QgsMapCanvas, seascape: Seascape) -> None:
        self.canvas, self.seascape, self.item = canvas, seascape, QGraphicsPixmapItem()
        self.names: Integers = np.full(len(seascape.places), -1)
        canvas.scene().addItem(self.item)
        canvas.destinationCrsChanged.connect(self._project)
        canvas.extentsChanged.connect(self._lay_out)
        canvas.rotationChanged.connect(self._lay_out)
        self._project()

    def show(self, sea_level: float) -> None:
        self.names = self.seascape.shorelines.names_at(sea_level)
        self._paint()

    def remove(self) -> None:
        self.canvas.destinationCrsChanged.disconnect(self._project)
        self.canvas.extentsChanged.disconnect(self._lay_out)
        self.canvas.rotationChanged.disconnect(self._lay_out)
        self.canvas.scene().removeItem(self.item)

    def _project(self) -> None:
        settings = self.canvas.mapSettings()
        both = self.seascape.crs, settings.destinationCrs()
        transform = QgsCoordinateTransform(*both, settings.transformContext())
        self.on_map = transformed(self.seascape.places, transform if transform.isValid() else None)
        self._lay_out()

    def _lay_out(self) -> None:
        settings = self.canvas.mapSettings()
        self.ratio, size = settings.devicePixelRatio(), settings.deviceOutputSize()
        width, height = size.width(), size.height()
        x, y = self.ratio * self._pixels().T
        seen = np.flatnonzero((x >= 0) & (x < width) & (y >= 0) & (y < height))
        # High ground is drawn last, so the sea never hides land.
        seen = seen[np.argsort(self.seascape.shorelines.level[seen])]
        radius = round(self.ratio * (3 if len(seen) < 3000 else 2 if len(seen) < 30_000 else 1))
        centres = np.zeros((height + 2 * radius, width + 2 * radius), np.int32)
        centres[y[seen].astype(int) + radius, x[seen].astype(int) + radius] = (
            np.arange(len(seen)) + 1
        )
        dots = np.zeros((height, width), np.int32)
        for down, right in np.ndindex(2 * radius + 1, 2 * radius + 1):
            if np.hypot(down - radius, right - radius) < radius + 0.5:
                np.maximum(dots, centres[down : down + height, right : right + width], out=dots)
        self.image = np.full((height, width), WATER.rgba(), np.uint32)
        self.covered = np.flatnonzero(dots)
        self.sites = seen[dots.take(self.covered) - 1]
        self._paint()

    def _pixels(self) -> Floats:
        to_pixel, extent = self.canvas.mapSettings().mapToPixel(), self.canvas.extent()
        centre, span = np.array([extent.center().x(), extent.center().y()]), extent.width() or 1
        corners = (to_pixel.transform(QgsPointXY(*at)) for at in centre + span * np.eye(3, 2, -1))
        origin, *others = np.array([(corner.x(), corner.y()) for corner in corners])
        return origin + (self.on_map - centre) / span @ (others - origin)

    def _paint(self) -> None:
        names, (height, width) = self.names.take(self.sites), self.image.shape
        self.image.put(
            self.covered, COLOURS.take(np.where(names < 0, -1, names % (len(COLOURS) - 1)))
        )
        image = QImage(self.image.data, width, height, QImage.Format.Format_ARGB32)
        pixmap = QPixmap.fromImage(image)
        pixmap.setDevicePixelRatio(self.ratio)
        self.item.setPixmap(pixmap)
