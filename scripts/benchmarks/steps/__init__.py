"""The steps to time, a module a family. Each has ROWS."""
