"""Polygons round islands, continents and the branches of the cluster tree."""
