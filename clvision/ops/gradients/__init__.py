"""Derivatives and edges."""
