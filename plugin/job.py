"""One run of a tool: its parameters' values, its log and its progress."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
)

if TYPE_CHECKING:
    from ..algorithms import Progress


@dataclass(frozen=True)
class Job:
    tool: QgsProcessingAlgorithm
    parameters: dict[str, Any]
    context: QgsProcessingContext
    feedback: QgsProcessingFeedback
    results: dict[str, Any] = field(default_factory=dict)

    def text(self, name: str) -> str:
        return self.tool.parameterAsString(self.parameters, name, self.context)

    def flag(self, name: str) -> bool:
        return self.tool.parameterAsBoolean(self.parameters, name, self.context)

    def number(self, name: str) -> float | None:
        """None if it is empty; 0 is a value like any other."""
        if not self.text(name):
            return None
        return self.tool.parameterAsDouble(self.parameters, name, self.context)

    def whole_number(self, name: str) -> int | None:
        value = self.number(name)
        if value is not None and not value.is_integer():
            raise QgsProcessingException(f"{name} must be a whole number, not {value:g}.")
        return None if value is None else int(value)

    def choice(self, name: str, values: Sequence[str]) -> str:
        return values[self.tool.parameterAsEnum(self.parameters, name, self.context)]

    def wants(self, name: str) -> bool:
        """Whether an optional layer or output was given."""
        return bool(self.parameters.get(name))

    def say(self, *lines: str) -> None:
        for line in lines:
            self.feedback.pushInfo(line)

    def progress(self, start: float, end: float) -> Progress:
        """A stretch of the progress bar, which runs from 0 to 1."""
        from ..algorithms import Progress

        feedback = self.feedback
        return Progress(
            lambda done: feedback.setProgress(100 * done), feedback.isCanceled, start, end
        )
