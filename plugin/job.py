"""One run of a tool: its parameters' values, its log and its progress."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameters,
    QgsProperty,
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
    # Stretches of the bar that took no time, so that the later ones share them.
    skipped: list[tuple[float, float]] = field(default_factory=list)

    def text(self, name: str) -> str:
        return self.tool.parameterAsString(self.parameters, name, self.context)

    def texts(self, name: str) -> list[str]:
        """Of a parameter that takes one field or several."""
        # The first name is from QGIS 3.32, which deprecates the second.
        read = getattr(self.tool, "parameterAsStrings", None) or self.tool.parameterAsFields
        return read(self.parameters, name, self.context) if self.wants(name) else []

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
        value = self.parameters.get(name)
        # Batch mode wraps even a blank output, and a layer with no features is false.
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            return bool(self.target(name))
        return isinstance(value, QgsMapLayer) or bool(value)

    def target(self, name: str) -> str:
        """An output as it was given. `parameterAsOutputLayer` would have it loaded twice."""
        target = self.parameters.get(name) or ""
        if isinstance(target, QgsProcessingOutputLayerDefinition):
            target = target.sink
        if isinstance(target, QgsProperty):
            target = target.valueAsString(self.context.expressionContext())[0]
        return str(target)

    def layer(self, name: str) -> QgsMapLayer | None:
        """The layer behind an input, if there is one."""
        value = self.parameters.get(name)
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value = value.source
        if not self.wants(name):
            return None
        definition = self.tool.parameterDefinition(name)
        return QgsProcessingParameters.parameterAsLayer(definition, value, self.context)

    def whole_layer(self, name: str) -> QgsMapLayer | None:
        """The same, unless the input is only some of its features."""
        value = self.parameters.get(name)
        is_part = isinstance(value, QgsProcessingFeatureSourceDefinition) and (
            value.selectedFeaturesOnly
            or value.featureLimit != -1
            or getattr(value, "filterExpression", "")  # from QGIS 3.32
        )
        return None if is_part else self.layer(name)

    def say(self, *lines: str) -> None:
        for line in lines:
            self.feedback.pushInfo(line)

    @property
    def watch(self) -> Progress:
        """For work that has no stretch of the bar, but must still hear a cancel."""
        from ..algorithms import Progress

        return Progress(is_cancelled=self.feedback.isCanceled)

    def progress(self, start: float, end: float) -> Progress:
        """A stretch of the progress bar, which runs from 0 to 1."""
        from ..algorithms import Progress

        for first, last in self.skipped:
            start, end = (first + (at - last) * (1 - first) / (1 - last) for at in (start, end))
        feedback = self.feedback
        return Progress(
            lambda done: feedback.setProgress(100 * done), feedback.isCanceled, start, end
        )
