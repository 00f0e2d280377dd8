"""coms-viz."""
