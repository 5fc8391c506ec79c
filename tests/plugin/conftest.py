import gc

import pytest
from qgis.core import QgsMapLayer
from qgis.PyQt import sip

from archipelago import classFactory


@pytest.fixture(scope="session", autouse=True)
def plugin(qgis_app, qgis_processing):
    plugin = classFactory(None)
    plugin.initGui()
    yield plugin
    plugin.unload()
    # Caught errors keep layers alive, and one that outlives QGIS crashes Python on its way out.
    gc.collect()
    for layer in [found for found in gc.get_objects() if isinstance(found, QgsMapLayer)]:
        if not sip.isdeleted(layer) and sip.ispyowned(layer):
            sip.delete(layer)


@pytest.fixture(autouse=True)
def empty_project(qgis_new_project):
    pass
