"""Distances along paths through the points: what a leg costs, and which legs matter."""
