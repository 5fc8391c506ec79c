"""QGIS with no window, for the demo and the benchmarks."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsMapLayer,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize

from ..plugin.plugin import ArchipelagoPlugin


@contextmanager
def qgis_session() -> Iterator[None]:
    application = QgsApplication([], False)
    application.initQgis()
    sys.path.append(str(Path(QgsApplication.pkgDataPath(), "python", "plugins")))
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = ArchipelagoPlugin(None)
    plugin.initProcessing()
    yield
    QgsProject.instance().clear()
    plugin.unload()
    application.exitQgis()


def run_and_load(
    tool: str,
    parameters: dict[str, object],
    outputs: dict[str, str],
    feedback: QgsProcessingFeedback,
) -> dict[str, QgsVectorLayer]:
    """Run a tool as its dialog does, and return the outputs with the styles that they load with."""
    import processing

    project, context = QgsProject.instance(), QgsProcessingContext()
    context.setProject(project)
    loaded = {name: QgsProcessingOutputLayerDefinition(to, project) for name, to in outputs.items()}
    arguments = {**parameters, **loaded}
    processing.run(tool, arguments, context=context, feedback=feedback, is_child_algorithm=True)
    layers = {}
    for where, details in context.layersToLoadOnCompletion().items():
        layer = QgsProcessingUtils.mapLayerFromString(where, context)
        if styler := details.postProcessor():
            styler.postProcessLayer(layer, context, feedback)
        layers[details.outputName] = project.addMapLayer(context.takeResultLayer(layer.id()))
    return {name: layers[name] for name in outputs}


def draw_map(layers: Sequence[QgsMapLayer], crs: str, path: Path, width: int = 1800) -> None:
    """A PNG of layers, the first on top."""
    settings = QgsMapSettings()
    settings.setLayers(list(layers))
    settings.setDestinationCrs(QgsCoordinateReferenceSystem(crs))
    extent = settings.fullExtent()
    extent.scale(1.03)
    settings.setOutputSize(QSize(width, round(width * min(1, extent.height() / extent.width()))))
    settings.setExtent(extent)
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    if not job.renderedImage().save(str(path)):
        raise OSError(f"{path} could not be written")
