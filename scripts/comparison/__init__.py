"""The parts of scripts/compare_revision.py."""
