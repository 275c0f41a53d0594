"""Minima, maxima and ranks over a window."""
