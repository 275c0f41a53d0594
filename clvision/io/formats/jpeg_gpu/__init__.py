"""Baseline JPEG by the kernels in kernels/jpeg/, so that only compressed bytes cross a GPU's bus.

Both directions give exactly what libjpeg-turbo gives. Where they cannot be sure of that they give
None, and the host's codec does the work.
"""
