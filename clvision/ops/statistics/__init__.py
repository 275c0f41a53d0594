"""Sums, extremes and histograms."""
