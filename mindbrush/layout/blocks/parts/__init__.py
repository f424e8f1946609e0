"""Helpers of the blocks. None of them is a block itself."""
