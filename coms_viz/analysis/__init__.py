"""Evaluation, explanation, inspection and search."""
