"""Files in ComfyUI's input folder, which is the only one that a workflow may name."""

from pathlib import Path

import folder_paths

from ..mindbrush.errors import InputError


def input_file(file: str) -> Path:
    folder = Path(folder_paths.get_input_directory()).resolve()
    path = (folder / str(file)).resolve()
    if not (path.is_relative_to(folder) and path.is_file()):
        raise InputError(f'There is no file "{file}" in ComfyUI\'s input folder. Upload it first.')
    return path
