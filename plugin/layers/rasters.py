"""Between raster layers and the engine's surfaces."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingException,
    QgsRasterFileWriter,
)

from ...algorithms import Surface
from ...algorithms.paths.surface import check_cell_count
from ..job import Job
from .frame import Frame


def read_surface(job: Job, name: str) -> tuple[Surface, Frame]:
    """The first band of a raster, with NaN for NoData."""
    layer = job.tool.parameterAsRasterLayer(job.parameters, name, job.context)
    if layer is None:
        raise QgsProcessingException(job.tool.invalidRasterError(job.parameters, name))
    columns, rows, extent = layer.width(), layer.height(), layer.extent()
    check_cell_count(rows * columns)
    provider = layer.dataProvider().clone()
    block = provider.block(1, extent, columns, rows)
    if not (rows and block.isValid() and block.convert(Qgis.DataType.Float64)):
        raise QgsProcessingException(f"{name}: the raster {layer.name()} holds no grid of numbers.")
    density = np.frombuffer(bytes(block.data())).reshape(rows, columns).copy()
    if block.hasNoDataValue():
        density[np.isclose(density, block.noDataValue(), rtol=1e-7, atol=0)] = np.nan
    for hidden in provider.userNoDataValues(1):
        density[~(density < hidden.min()) & ~(density > hidden.max())] = np.nan
    frame = Frame(layer.crs(), extent.xMaximum())
    bounds = extent.xMinimum(), extent.yMinimum(), extent.xMaximum(), extent.yMaximum()
    unproject = frame.unproject if frame.is_projected else None
    return Surface(density, bounds, frame.geographic, unproject), frame


def write_surface(job: Job, name: str, surface: Surface, frame: Frame) -> None:
    """A raster in the frame's CRS. A surface that was made in degrees is warped into it."""
    path = job.tool.parameterAsOutputLayer(job.parameters, name, job.context)
    (rows, columns), (west, south, east, north) = surface.shape, surface.bounds
    is_warped = frame.is_projected and surface.unproject is None
    grid = gdal.GetDriverByName("MEM").Create("", columns, rows, 1, gdal.GDT_Float64)
    grid.SetGeoTransform((west, (east - west) / columns, 0, north, 0, (south - north) / rows))
    grid.SetProjection(_wkt(frame.degrees if is_warped else frame.crs))
    grid.GetRasterBand(1).SetNoDataValue(0)
    grid.WriteRaster(
        0, 0, columns, rows, np.where(surface.density > 0, surface.density, 0).tobytes()
    )
    driver = QgsRasterFileWriter.driverForExtension(Path(path).suffix) or "GTiff"
    try:
        if is_warped:
            grid = gdal.Warp("", grid, format="MEM", dstSRS=_wkt(frame.crs), resampleAlg="bilinear")
        if grid is None or gdal.Translate(path, grid, format=driver) is None:
            raise RuntimeError(gdal.GetLastErrorMsg())
    except RuntimeError as error:
        raise QgsProcessingException(f"{name} could not be written to {path}: {error}") from error
    job.results[name] = path


def _wkt(crs: QgsCoordinateReferenceSystem) -> str:
    return crs.toWkt(QgsCoordinateReferenceSystem.WKT_PREFERRED_GDAL) if crs.isValid() else ""
