"""Paths through points, and geodesics over their density."""
