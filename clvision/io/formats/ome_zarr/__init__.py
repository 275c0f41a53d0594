"""OME-Zarr 0.4 and 0.5. The zarr library codes the chunks."""
