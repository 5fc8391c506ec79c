channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - qgis=3.44
  # Older builds break QGIS.
  - sqlite>=3.45
  - numpy
  - scipy
  - shapely
  - pyproj
  - matplotlib-base
  - scikit-learn
  - pip
