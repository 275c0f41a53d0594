"""The words of a command line or a recipe, made into chains. The CLI and the API both use it."""
