"""Lets the processes of a batch share a GPU that one of them owns, and files share each launch.

A process does not launch its kernels: a `Recorder` notes what each of its files asks for. When they
all wait for results, launches of the same kernel are merged into one (`merging.py`), and the whole
goes to the `Owner` as a `Submission`. The bytes travel through shared memory.
"""
