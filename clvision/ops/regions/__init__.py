"""Connected objects and distances."""
