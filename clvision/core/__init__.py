"""What every layer shares: image descriptions, op declarations, chains and errors."""
