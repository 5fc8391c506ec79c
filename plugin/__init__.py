"""Everything that touches QGIS. The mathematics is in `algorithms`."""
