"""Runs pipelines: on one image, on a batch, in a warm worker or on a cluster."""
