"""The one reader and the one writer that every tool uses."""
