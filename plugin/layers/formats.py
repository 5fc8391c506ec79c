"""What file formats can't hold, and would drop without a word."""

from __future__ import annotations

from qgis.core import QgsFeature, QgsFields, QgsProcessingException, QgsWkbTypes

SHAPEFILE_TEXT_BYTES = 254
# GeoJSON's usual 15 decimals are too few for small densities.
OPTIONS = {".geojson": ["SIGNIFICANT_FIGURES=17"], ".csv": ["GEOMETRY=AS_WKT"]}


def refuse_loss(
    name: str, suffix: str, fields: QgsFields, shape: QgsWkbTypes.Type, features: list[QgsFeature]
) -> None:
    """Raise an error, before the file is touched, if it couldn't hold all of the features."""
    if loss := _loss(suffix, fields, shape, features):
        raise QgsProcessingException(f"{name}: {loss}. Save it as a GeoPackage.")


def layer_options(suffix: str, fields: QgsFields, features: list[QgsFeature]) -> list[str]:
    """GDAL's options for a layer that keeps every row and value."""
    index = fields.lookupField("fid")
    if suffix != ".gpkg" or index < 0:
        return OPTIONS.get(suffix, [])
    values = [feature.attribute(index) for feature in features]
    is_key = all(type(value) is int and value >= 0 for value in values)
    if is_key and fields[index].isNumeric() and len(set(values)) == len(values):
        return []
    # A GeoPackage would take the field as its key, so give it another.
    key = "fid"
    while fields.lookupField(key) >= 0:
        key += "_2"
    return [f"FID={key}"]


def _loss(
    suffix: str, fields: QgsFields, shape: QgsWkbTypes.Type, features: list[QgsFeature]
) -> str | None:
    if suffix == ".fgb" and any(feature.geometry().isEmpty() for feature in features):
        return "FlatGeobuf can't hold rows with no geometry"
    if suffix in (".geojson", ".json") and QgsWkbTypes.hasM(shape):
        return "GeoJSON can't hold M values"
    if suffix in (".shp", ".dbf"):
        for index in (index for index, field in enumerate(fields) if not field.isNumeric()):
            for feature in features:
                value = feature.attribute(index)
                if isinstance(value, str) and len(value.encode()) > SHAPEFILE_TEXT_BYTES:
                    return (
                        f"a Shapefile can't hold text of over {SHAPEFILE_TEXT_BYTES} bytes, as in "
                        f"the field '{fields[index].name()}' of feature {feature.id()}"
                    )
    return None
