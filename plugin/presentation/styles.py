"""How output layers look when they load."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from qgis.core import (
    NULL,
    QgsCategorizedSymbolRenderer,
    QgsClassificationQuantile,
    QgsExpression,
    QgsFeatureRenderer,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGraduatedSymbolRenderer,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRenderContext,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt import sip
from qgis.PyQt.QtGui import QColor

from ..job import Job

# A style makes a renderer, given the layer and the names that the new fields have in it.
Style = Callable[[QgsVectorLayer, Mapping[str, str]], QgsFeatureRenderer]

SEA = QColor("#c3d3df")
INK, WATER, STABLE, ACCENT = "#2b3a46", "#2f7fb5", "#7fbf8f", "#d2602a"
# Each continent's hue is a golden angle on from the last, so early ones are far apart.
FIRST_HUE, HUE_STEP = 18, 137.508
# An island's shade: a turn of its continent's hue in degrees, and a lightness.
SHADES = ((0, 0.46), (16, 0.66), (-10, 0.27), (-20, 0.62), (22, 0.36), (2, 0.78), (-24, 0.42))


def colour(continent: int, shade: int = 0) -> QColor:
    turn, lightness = SHADES[shade % len(SHADES)]
    return QColor.fromHslF((FIRST_HUE + HUE_STEP * continent + turn) % 360 / 360, 0.68, lightness)


@dataclass(frozen=True)
class Palette:
    """Styles that give an island the same colour in every layer."""

    continent: list[int]  # of each island
    shade: list[int]

    def islands_in_sea(self, layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
        size = _dot_size(layer)
        renderer = self._by_island(names, lambda tint: plain_symbol(layer, tint, size))
        return _over_the_rest(renderer, layer, "Sea")

    def coasts(self, layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
        return self._by_island(names, lambda tint: _fill(tint, 110, 0.2))

    def peaks(self, layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
        look = {"name": "triangle", "size": "3", "outline_color": "#202020"}
        return self._by_island(
            names, lambda tint: QgsMarkerSymbol.createSimple({**look, "color": tint.name()})
        )

    def outlines(self, layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
        categories = [
            QgsRendererCategory(n + 1, _fill(colour(n), 30, 0.5), f"Continent {n + 1}")
            for n in sorted(set(self.continent))
        ]
        return QgsCategorizedSymbolRenderer(names["CONTINENT"], categories)

    def _by_island(
        self, names: Mapping[str, str], symbol: Callable[[QColor], QgsSymbol]
    ) -> QgsFeatureRenderer:
        categories = [
            QgsRendererCategory(
                island + 1,
                symbol(colour(continent, self.shade[island])),
                f"Continent {continent + 1}, island {island + 1}",
            )
            for island, continent in sorted(enumerate(self.continent), key=lambda pair: pair[1])
        ]
        return QgsCategorizedSymbolRenderer(names["ISLAND"], categories)


@dataclass(frozen=True)
class StructurePalette:
    """Styles that give a structure's centre line a darker shade of its points' colour."""

    dimensions: list[int]  # of each structure

    def points_in_noise(
        self, layer: QgsVectorLayer, names: Mapping[str, str]
    ) -> QgsFeatureRenderer:
        size, nouns = _dot_size(layer), {1: "Line", 2: "Sheet"}
        categories = [
            QgsRendererCategory(n + 1, plain_symbol(layer, colour(n), size), f"{nouns[of]} {n + 1}")
            for n, of in enumerate(self.dimensions)
        ]
        renderer = QgsCategorizedSymbolRenderer(names["STRUCTURE"], categories)
        return _over_the_rest(renderer, layer, "Noise")

    def centre_lines(self, layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
        categories = [
            QgsRendererCategory(
                n + 1, plain_symbol(layer, colour(n).darker(), 1.4), f"Line {n + 1}"
            )
            for n, of in enumerate(self.dimensions)
            if of == 1
        ]
        return QgsCategorizedSymbolRenderer(names["STRUCTURE"], categories)


def passes(layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
    return QgsSingleSymbolRenderer(plain_symbol(layer, QColor("#202020"), 1.6))


def paths(layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
    """Bold if there are few. Many are faint, so that the stretches they share stand out."""
    is_few = layer.featureCount() <= 50
    symbol = plain_symbol(layer, QColor("#c8321e"), 2.4 if is_few else 1.2)
    symbol.setOpacity(1 if is_few else 0.4)
    return QgsSingleSymbolRenderer(symbol)


def graph(layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
    return QgsSingleSymbolRenderer(plain_symbol(layer, QColor("#44586a"), 0.5))


def catchments(layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
    hubs = layer.uniqueValues(layer.fields().indexOf(names["HUB_ID"]))
    hubs = sorted(
        (hub for hub in hubs if hub not in (None, NULL)), key=lambda hub: (len(str(hub)), str(hub))
    )
    size = _dot_size(layer)
    categories = [
        QgsRendererCategory(hub, plain_symbol(layer, colour(rank, rank % 3), size), str(hub))
        for rank, hub in enumerate(hubs)
    ]
    rest = QgsRendererCategory(None, plain_symbol(layer, SEA, size), "No hub")
    return QgsCategorizedSymbolRenderer(names["HUB_ID"], [*categories, rest])


def links(layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
    probability, size = QgsExpression.quotedColumnRef(names["LINK_PROB"]), _dot_size(layer)
    categories = [
        QgsRendererCategory(1, plain_symbol(layer, QColor(WATER), size), "Linked, 95% or more"),
        QgsRendererCategory(0, plain_symbol(layer, QColor(ACCENT), size), "Linked, less surely"),
    ]
    renderer = QgsCategorizedSymbolRenderer(f"to_int({probability} >= 0.95)", categories)
    return _over_the_rest(renderer, layer, "Not linked")


def cluster_tree(layer: QgsVectorLayer, names: Mapping[str, str]) -> QgsFeatureRenderer:
    """Low ground green and high ground brown, with each branch drawn over its parent."""
    renderer = QgsGraduatedSymbolRenderer(names["LEVEL_MIN"])
    renderer.setSourceSymbol(_fill(QColor("#8a8a7a"), 255, 0.1))
    renderer.setSourceColorRamp(QgsGradientColorRamp(QColor("#e4f0d5"), QColor("#8c4a1c")))
    method = QgsClassificationQuantile()
    method.setLabelPrecision(8)
    method.setLabelTrimTrailingZeroes(True)
    renderer.setClassificationMethod(method)
    renderer.updateClasses(layer, 7)
    by_node = QgsFeatureRequest.OrderByClause(QgsExpression.quotedColumnRef(names["NODE"]))
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([by_node]))
    renderer.setOrderByEnabled(True)
    return renderer


def plain_symbol(layer: QgsVectorLayer, tint: QColor, size: float) -> QgsSymbol:
    """A dot of this size in millimetres, or a line or fill to match, as the layer needs."""
    if layer.geometryType() == QgsWkbTypes.GeometryType.PolygonGeometry:
        return _fill(tint, 255, 0.1)
    if layer.geometryType() == QgsWkbTypes.GeometryType.LineGeometry:
        look = {
            "color": tint.name(),
            "width": str(size / 3),
            "capstyle": "round",
            "joinstyle": "round",
        }
        return QgsLineSymbol.createSimple(look)
    return QgsMarkerSymbol.createSimple(
        {"color": tint.name(), "size": str(size), "outline_style": "no"}
    )


def _dot_size(layer: QgsVectorLayer) -> float:
    return 2.0 if layer.featureCount() < 3000 else 1.1


def _fill(tint: QColor, opacity: int, outline: float) -> QgsSymbol:
    inside = f"{tint.red()},{tint.green()},{tint.blue()},{opacity}"
    look = {"outline_color": tint.darker(130).name(), "outline_width": str(outline)}
    return QgsFillSymbol.createSimple({**look, "color": inside, "joinstyle": "round"})


def _over_the_rest(
    renderer: QgsCategorizedSymbolRenderer, layer: QgsVectorLayer, rest: str
) -> QgsFeatureRenderer:
    """With the features that are in no category drawn small, pale and underneath."""
    for symbol in renderer.symbols(QgsRenderContext()):
        symbol.symbolLayer(0).setRenderingPass(1)
    renderer.addCategory(
        QgsRendererCategory(None, plain_symbol(layer, SEA, 0.6 * _dot_size(layer)), rest)
    )
    renderer.setUsingSymbolLevels(True)
    return renderer


class _Styler(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, style: Style, new_fields: Sequence[str]) -> None:
        super().__init__()
        self.style, self.new_fields = style, new_fields

    def postProcessLayer(
        self, layer: QgsVectorLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        if layer.isSpatial() and len(layer.fields()) >= len(self.new_fields):
            # A clash or a format may have renamed the new fields, but they are still the last.
            written = layer.fields().names()[-len(self.new_fields) :]
            names = dict(reversed(list(zip(self.new_fields, written))))
            layer.setRenderer(self.style(layer, names))
            layer.triggerRepaint()


# QGIS keeps no Python reference to a post-processor, and calls it after the tool is gone.
_stylers: list[_Styler] = []


def style_on_load(job: Job, name: str, style: Style, new_fields: Sequence[str]) -> None:
    """Have an output styled, if it is going to be loaded into a project."""
    if job.context.willLoadLayerOnCompletion(job.results[name]):
        _stylers[:] = [styler for styler in _stylers if not sip.isdeleted(styler)]
        _stylers.append(styler := _Styler(style, new_fields))
        job.context.layerToLoadOnCompletionDetails(job.results[name]).setPostProcessor(styler)
