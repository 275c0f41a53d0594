"""What every layer shares: image descriptions, op declarations, the graph and errors."""
