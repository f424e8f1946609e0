"""Layouts: what code sets in a picture, and where. `plan` is the data, and `render` turns it into pixels."""
