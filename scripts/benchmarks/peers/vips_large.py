"""A Gaussian of σ 2 with 13 taps and an 11×11 maximum, in libvips: `vips_large.py IN OUT`."""

import sys

import pyvips

image = pyvips.Image.new_from_file(sys.argv[1], access="sequential")
# Across and then down: faster than one 11×11 rank, which libvips 8.14 also gets wrong.
image.gaussblur(2, min_ampl=0.011).rank(11, 1, 10).rank(1, 11, 10).write_to_file(sys.argv[2])
