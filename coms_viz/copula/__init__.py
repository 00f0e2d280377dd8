"""Marginals, normal scores and copula families. Nothing here knows of images."""
