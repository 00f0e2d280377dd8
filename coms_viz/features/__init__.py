"""Detectors, descriptors and their projection."""
