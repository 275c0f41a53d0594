"""The OpenCL layer: finding devices, building programs, memory and launches."""
