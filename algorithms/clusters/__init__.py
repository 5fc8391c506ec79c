"""From the terrain of a density to its islands, continents, sea levels and coasts."""
