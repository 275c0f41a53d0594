"""Steps that read across frames."""
