"""The slider, and under it the curve of islands against sea level."""

from __future__ import annotations

from math import exp, log

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from qgis.PyQt.QtWidgets import QSlider, QStyle, QVBoxLayout, QWidget

from ..presentation.styles import STABLE, WATER
from ..presentation.summary import figure
from .survey_task import Seascape

STEPS = 1000
MARKED_RANGES = 5
# A click this many pixels from a narrow stable range still means it.
NEAR_ENOUGH = 3
Align = Qt.AlignmentFlag


class Gauge(QWidget):
    """Both run from the lowest sea level to the highest by ratio."""

    moved = pyqtSignal(float)

    def __init__(self) -> None:
        super().__init__()
        self.seascape: Seascape | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, STEPS)
        self.slider.setPageStep(STEPS // 20)
        self.slider.valueChanged.connect(lambda step: self.moved.emit(self._level_at(step / STEPS)))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.slider)
        layout.addStretch()
        self.setMinimumSize(220, 150)
        self.setMaximumHeight(260)
        self.setToolTip("Islands at each sea level. Click a green range, where they hold steady.")
        self.set_seascape(None)

    def set_seascape(self, seascape: Seascape | None) -> None:
        self.seascape = seascape
        self.setEnabled(seascape is not None)
        if seascape:
            self.low, self.high = seascape.shorelines.tides.span
            levels = np.array([self._level_at(step / STEPS) for step in range(STEPS + 1)])
            self.counts = seascape.shorelines.tides.count_islands(levels).tolist()
        self.update()

    def set_level(self, sea_level: float) -> None:
        self.slider.blockSignals(True)
        self.slider.setValue(round(STEPS * self._share_of(sea_level)))
        self.slider.blockSignals(False)
        self.update()

    def stable_ranges(self) -> list[tuple[float, QRectF]]:
        """The sea level of each of the best ranges, and where it is drawn."""
        if self.seascape is None:
            return []
        levels, plot, ranges = self.seascape.levels, self._plot(), []
        for row, level in enumerate(levels.sea_level[:MARKED_RANGES].tolist()):
            ends = levels.stable_min[row], levels.stable_max[row]
            left, right = (plot.left() + plot.width() * self._share_of(end) for end in ends)
            ranges.append((level, QRectF(left, plot.top(), max(right - left, 2), plot.height())))
        return ranges

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x, plot = event.pos().x(), self._plot()
        off = [
            (max(box.left() - x, x - box.right(), 0), level) for level, box in self.stable_ranges()
        ]
        distance, level = min(off, key=lambda pair: pair[0])
        share = min(max((x - plot.left()) / plot.width(), 0), 1)
        self.moved.emit(level if distance <= NEAR_ENOUGH else self._level_at(share))

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.seascape is None:
            return
        plot, most, ink = self._plot(), max(*self.counts, 1), self.palette().text().color()
        with QPainter(self) as painter:
            painter.fillRect(plot, self.palette().base())
            for rank, (_, box) in enumerate(self.stable_ranges()):
                tint = QColor(STABLE)
                tint.setAlphaF(0.85 - 0.13 * rank)
                painter.fillRect(box, tint)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(ink, 1.3))
            across, up = plot.width() / STEPS, (plot.height() - 2) / most
            curve = (
                (plot.left() + across * n, plot.bottom() - up * c)
                for n, c in enumerate(self.counts)
            )
            painter.drawPolyline(QPolygonF([QPointF(*at) for at in curve]))
            text = plot.adjusted(0, -self.fontMetrics().height(), 0, self.fontMetrics().height())
            painter.drawText(text, Align.AlignTop | Align.AlignLeft, f"Islands, 0 to {most:,}")
            painter.drawText(text, Align.AlignBottom | Align.AlignLeft, figure(self.low, 2))
            painter.drawText(text, Align.AlignBottom | Align.AlignRight, figure(self.high, 2))
            painter.setPen(QPen(QColor(WATER), 2))
            x = plot.left() + across * self.slider.value()
            painter.drawLine(QPointF(x, plot.top()), QPointF(x, plot.bottom()))

    def _plot(self) -> QRectF:
        """As wide as the travel of the slider's handle, between two lines of text."""
        side = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength) / 2
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(side, self.slider.height() + line, -side, -line)

    def _level_at(self, share: float) -> float:
        """Rounded as it is shown, so that typing it into a tool gives the same islands."""
        return float(figure(self.low * exp(share * log(self.high / self.low)), 4))

    def _share_of(self, sea_level: float) -> float:
        return log(max(sea_level / self.low, 1)) / log(self.high / self.low)
