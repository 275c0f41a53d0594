"""Arithmetic and logic, a sample at a time."""
