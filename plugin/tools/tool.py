"""What every tool does in the same way."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, ClassVar

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from .. import libraries
from ..job import Job
from ..layers.overwriting import refuse_overwriting
from ..resources import ICON


class Tool(QgsProcessingAlgorithm):
    """A subclass fills in the constants, `parameters` and `work`."""

    NAME: ClassVar[str]
    TITLE: ClassVar[str]
    GROUP: ClassVar[str]
    SUMMARY: ClassVar[str]
    HELP: ClassVar[str]
    TAGS: ClassVar[str]  # parted by commas
    NUMBERS: ClassVar[dict[str, str]] = {}  # the numeric outputs' names and descriptions
    refusal: str | None = None  # why this run can't start

    def parameters(self) -> Iterable[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def work(self, job: Job) -> None:
        """Read, call the engine, and write. It runs in a worker thread."""
        raise NotImplementedError

    def name(self) -> str:
        return self.NAME

    def displayName(self) -> str:
        return self.TITLE

    def group(self) -> str:
        return self.GROUP

    def groupId(self) -> str:
        return self.GROUP.lower()

    def shortDescription(self) -> str:
        return self.SUMMARY

    def shortHelpString(self) -> str:
        return self.HELP

    def tags(self) -> list[str]:
        return self.TAGS.split(", ")

    def icon(self) -> QIcon:
        return QIcon(ICON)

    def svgIconPath(self) -> str:
        return ICON

    def createInstance(self) -> Tool:
        return type(self)()

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        for parameter in self.parameters():
            self.addParameter(parameter)
        for name, description in self.NUMBERS.items():
            self.addOutput(QgsProcessingOutputNumber(name, description))

    def canExecute(self) -> tuple[bool, str]:
        try:
            libraries.load(libraries.ENGINE)
        except QgsProcessingException as error:
            return False, str(error)
        return True, ""

    def prepareAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> bool:
        """Load libraries on the main thread. QGIS would hide an error raised here, so it waits."""
        self.refusal = None
        job = Job(self, parameters, context, feedback)
        try:
            libraries.load(libraries.ENGINE + (libraries.REPORT if job.wants("REPORT") else ()))
            refuse_overwriting(job)
        except QgsProcessingException as error:
            self.refusal = str(error)
        return True

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        if self.refusal:
            raise QgsProcessingException(self.refusal)
        from ...algorithms import Cancelled, InputError

        job = Job(self, parameters, context, feedback or QgsProcessingFeedback())
        try:
            self.work(job)
        except Cancelled:
            return {}
        except InputError as error:
            raise QgsProcessingException(str(error)) from error
        return job.results
