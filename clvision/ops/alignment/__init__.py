"""Steps that find how images lie against each other, and bring them together."""
