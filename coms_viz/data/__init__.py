"""Decoding, datasets, labels, video and uploads."""
