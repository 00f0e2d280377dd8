"""Presets, parallel extraction and the cache."""
