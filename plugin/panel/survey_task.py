"""Building a layer's terrain in the background."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsProcessingException,
    QgsTask,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
)

from ...algorithms import Cancelled, InputError, Progress, SeaLevels, find_sea_levels
from ...algorithms.arrays import Floats
from ...algorithms.clusters.shorelines import Shorelines, name_shorelines
from ..layers.columns import Column, as_weights
from ..layers.frame import Frame
from ..layers.places import batched, places_of
from ..presentation.summary import NO_SEA_LEVEL, density_unit


@dataclass(frozen=True)
class Seascape:
    """All that the panel shows. It holds nothing of the layer."""

    levels: SeaLevels
    shorelines: Shorelines
    places: Floats  # of each site, in the CRS
    crs: QgsCoordinateReferenceSystem
    unit: str


class SurveyTask(QgsTask):
    """It reads a snapshot, so the layer may be edited or removed while it runs."""

    def __init__(self, layer: QgsVectorLayer, weight: str) -> None:
        super().__init__(f"Terrain of {layer.name()}", QgsTask.Flag.CanCancel)
        self.snapshot, self.crs = QgsVectorLayerFeatureSource(layer), layer.crs()
        self.count, self.index = layer.featureCount(), layer.fields().lookupField(weight)
        self.weight = Column(layer.fields()[self.index], []) if self.index >= 0 else None
        self.outcome: Seascape | str = "Cancelled. Pick the layer again to start over."

    def run(self) -> bool:
        try:
            self.outcome = self._survey(
                Progress(lambda done: self.setProgress(100 * done), self.isCanceled)
            )
        except (InputError, QgsProcessingException) as error:
            self.outcome = str(error)
        except Cancelled:
            return False
        finally:
            del self.snapshot
        return True

    def _survey(self, progress: Progress) -> Seascape | str:
        request = QgsFeatureRequest().setSubsetOfAttributes([self.index] if self.weight else [])
        parts, ids = list[Floats]([np.empty((0, 3))]), []
        for batch in batched(
            self.snapshot.getFeatures(request), self.count, progress.part(0, 0.45)
        ):
            parts.append(places_of(batch, self.crs))
            if self.weight:
                self.weight.values.extend(feature.attribute(self.index) for feature in batch)
                ids += [feature.id() for feature in batch]
        places = np.vstack(parts)[:, :2]
        frame = Frame(self.crs)
        levels = find_sea_levels(
            frame.to_engine(places),
            geographic=frame.geographic,
            weights=as_weights(self.weight, np.array(ids)) if self.weight else None,
            progress=progress.part(0.45, 1),
        )
        if levels.tides is None or not len(levels.sea_level):
            return NO_SEA_LEVEL
        unit = density_unit(frame, dimension=2, is_weighted=self.weight is not None)
        rows = levels.tides.land.sites.first_row
        return Seascape(levels, name_shorelines(levels.tides), places[rows], self.crs, unit)
