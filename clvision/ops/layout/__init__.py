"""Pictures, colours and text laid over, under and beside each other."""
