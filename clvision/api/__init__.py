"""The Python interface. `clvision.__all__` lists what is public."""
