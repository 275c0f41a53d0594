"""Tone, colour and sample type."""
