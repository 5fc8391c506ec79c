"""Layers to give to the tools, and plain values from what they return."""

import numpy as np
from qgis.core import (
    NULL,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsProcessingFeedback,
    QgsRenderContext,
    QgsVectorLayer,
)

TYPES = {int: "integer", float: "double", str: "string"}


class Log(QgsProcessingFeedback):
    text = ""

    def pushInfo(self, line):  # noqa: N802
        self.text += line + "\n"

    pushWarning = pushInfo  # noqa: N815


def make_layer(places, crs="EPSG:4326", kind="Point", name="places", **columns):
    """A layer in memory. A place is coordinates, WKT, or None."""
    types = [TYPES[type(next(v for v in values if v is not None))] for values in columns.values()]
    fields = "&".join(f"field={field}:{of}" for field, of in zip(columns, types))
    layer = QgsVectorLayer(f"{kind}?{fields}", name, "memory")
    layer.setCrs(QgsCoordinateReferenceSystem(crs))
    features = []
    for row, place in enumerate(places):
        features.append(feature := QgsFeature(layer.fields()))
        feature.setAttributes([values[row] for values in columns.values()])
        if place is not None:
            wkt = place if isinstance(place, str) else f"{kind}({' '.join(map(str, place))})"
            feature.setGeometry(QgsGeometry.fromWkt(wkt))
    assert layer.dataProvider().addFeatures(features)[0]
    return layer


def run(tool, layer, feedback=None, **parameters):
    import processing

    tool = tool if ":" in tool else f"archipelago:{tool}"
    return processing.run(
        tool, {"INPUT": layer, "OUTPUT": "memory:", **parameters}, feedback=feedback
    )


def reprojected(layer, crs):
    return run("native:reprojectlayer", layer, TARGET_CRS=QgsCoordinateReferenceSystem(crs))[
        "OUTPUT"
    ]


def saved(layer, path):
    return QgsVectorLayer(run("native:savefeatures", layer, OUTPUT=str(path))["OUTPUT"], "saved")


def column(layer, field):
    return [None if (value := feature[field]) == NULL else value for feature in layer.getFeatures()]


def floats(layer, field):
    return np.array([None if value == "" else value for value in column(layer, field)], float)


def geometries(layer):
    return [feature.geometry() for feature in layer.getFeatures()]


def drawn_colours(layer):
    """The colour that each feature is drawn in."""
    renderer, context = layer.renderer().clone(), QgsRenderContext()
    renderer.startRender(context, layer.fields())
    colours = []
    for feature in layer.getFeatures():
        context.expressionContext().setFeature(feature)
        colours.append(renderer.symbolForFeature(feature, context).color().name())
    renderer.stopRender(context)
    return colours
