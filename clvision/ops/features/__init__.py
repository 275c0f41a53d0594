"""Corners, lines, descriptors and tracking."""
