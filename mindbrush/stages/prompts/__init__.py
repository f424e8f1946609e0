"""The wording of every question to the language model: one Jinja text file each, beside this file."""

from pathlib import Path

from ...llm.prompt import Attachment, Evidence, TemplatePrompt

__all__ = ["Attachment", "Evidence", "Prompt"]


class Prompt(TemplatePrompt):
    folder = Path(__file__).parent
