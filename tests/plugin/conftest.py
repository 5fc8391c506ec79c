import pytest

from archipelago import classFactory


@pytest.fixture(scope="session", autouse=True)
def plugin(qgis_app, qgis_processing):
    plugin = classFactory(None)
    plugin.initGui()
    yield plugin
    plugin.unload()


@pytest.fixture(autouse=True)
def empty_project(qgis_new_project):
    pass
