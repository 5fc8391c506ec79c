"""The sea level panel: the only code that has widgets of its own."""
