"""Writes docs/tools.md from the tools' own help, which their dialogs show too."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from qgis.core import QgsProcessingParameterDefinition

from ..plugin.provider import TOOLS
from ..plugin.tools.tool import Tool
from .session import qgis_session

PAGE = Path(__file__).parents[1] / "docs" / "tools.md"
HEAD = """# Tools

This page is each tool's own help, written out by `make docs`. [Layers](layers.md) has the rules
that all share. A choice is given by its number."""


def reference() -> str:
    return "\n".join([HEAD, *(line for tool in TOOLS for line in _section(tool()))]) + "\n"


def _section(tool: Tool) -> Iterator[str]:
    tool.initAlgorithm()
    yield f"\n## {tool.TITLE}\n\n`archipelago:{tool.NAME}`. {tool.SUMMARY}\n"
    yield re.sub("</?i>", "*", re.sub("</?b>", "**", tool.HELP)).replace("\n", "\n\n")
    for title, is_output in (("Parameter", False), ("Output", True)):
        yield f"\n| {title} | In the dialog | Meaning |\n|---|---|---|"
        for own in tool.parameterDefinitions():
            if own.isDestination() == is_output:
                yield f"| `{own.name()}` | {own.description()} | {own.help()}{_values(own)} |"
    for name, description in tool.NUMBERS.items():
        yield f"| `{name}` | | {description}. |"


def _values(parameter: QgsProcessingParameterDefinition) -> str:
    text, default = "", parameter.defaultValue()
    if parameter.type() == "enum":
        text = f" {'; '.join(f'{n}: {option}' for n, option in enumerate(parameter.options()))}."
    if default is not None:
        return f"{text} Default: {str(default).lower()}."
    return "" if parameter.flags() & parameter.Flag.FlagOptional else " Required."


if __name__ == "__main__":
    with qgis_session():
        PAGE.write_text(reference(), "utf-8")
