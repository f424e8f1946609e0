"""Whole jobs, for callers other than the graph in ComfyUI: think, run, doctor, and the settings form."""
