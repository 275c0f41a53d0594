"""Options and small ops that the families, and the planner, share."""
