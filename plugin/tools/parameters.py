"""Builders for parameters, and the parameters that several tools share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDistance,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterNumber,
    QgsUnitTypes,
)
from qgis.core import QgsProcessingParameterDefinition as Parameter

from ..job import Job

if TYPE_CHECKING:
    from ...algorithms import Cost

LayerKind = QgsProcessing.SourceType
# The widget's usual six would turn a real sea level of 3.4e-7 into 0.
DECIMALS = 12


def described(parameter: Parameter, help_text: str) -> Parameter:
    parameter.setHelp(help_text)
    return parameter


def advanced(parameter: Parameter) -> Parameter:
    parameter.setFlags(parameter.flags() | Parameter.Flag.FlagAdvanced)
    return parameter


def source(name: str, title: str, help_text: str, optional: bool = False) -> Parameter:
    kinds = [LayerKind.TypeVectorAnyGeometry]
    return described(
        QgsProcessingParameterFeatureSource(name, title, kinds, None, optional), help_text
    )


def points(optional: bool = False) -> Parameter:
    return source(
        "INPUT",
        "Points",
        "In any CRS. A feature that is not a single point stands at its centroid.",
        optional,
    )


def field(
    name: str, title: str, help_text: str, numeric: bool = False, parent: str = "INPUT"
) -> Parameter:
    kinds = QgsProcessingParameterField.DataType
    kind = kinds.Numeric if numeric else kinds.Any
    return described(
        QgsProcessingParameterField(name, title, None, parent, kind, optional=True), help_text
    )


def number(
    name: str, title: str, help_text: str, least: float, default: float | None = None, **more: float
) -> Parameter:
    kind = QgsProcessingParameterNumber.Type.Double
    parameter = QgsProcessingParameterNumber(
        name, title, kind, default, default is None, least, **more
    )
    if default is None:
        parameter.setMetadata({"widget_wrapper": {"decimals": DECIMALS}})
    return described(parameter, help_text)


def whole_number(name: str, title: str, help_text: str) -> Parameter:
    kind = QgsProcessingParameterNumber.Type.Integer
    return described(QgsProcessingParameterNumber(name, title, kind, None, True, 1), help_text)


def metres(name: str, title: str, help_text: str) -> Parameter:
    parameter = QgsProcessingParameterDistance(name, title, optional=True, minValue=0)
    parameter.setDefaultUnit(QgsUnitTypes.DistanceUnit.DistanceMeters)
    return described(parameter, help_text)


def flag(name: str, title: str, help_text: str, default: bool = False) -> Parameter:
    return described(QgsProcessingParameterBoolean(name, title, default), help_text)


def choice(
    name: str, title: str, help_text: str, options: list[str], default: int = 0
) -> Parameter:
    return described(QgsProcessingParameterEnum(name, title, options, False, default), help_text)


def sink(
    name: str, title: str, help_text: str, kind: QgsProcessing.SourceType, optional: bool = True
) -> Parameter:
    is_made = name == "OUTPUT"
    parameter = QgsProcessingParameterFeatureSink(name, title, kind, None, optional, is_made)
    return described(parameter, help_text)


def report(
    help_text: str = "What was found, charts of the evidence and a table of continents.",
) -> Parameter:
    return described(
        QgsProcessingParameterFileDestination(
            "REPORT", "Report", "HTML files (*.html)", None, True, False
        ),
        help_text,
    )


def weight() -> Parameter:
    return field(
        "WEIGHT",
        "Weight field",
        "How much each point counts, such as people or cases. Densities are then weight per km². "
        "NULL and zero count for nothing.",
        numeric=True,
    )


def land_share(help_text: str) -> Parameter:
    return number("LAND_SHARE", "Share of land (0 to 1)", help_text, least=0, maxValue=1)


def min_size() -> Parameter:
    return whole_number(
        "MIN_SIZE",
        "Fewest features in an island",
        "It is never lowered. Empty: it follows the size of the layer.",
    )


def height_parameters() -> Iterator[Parameter]:
    yield advanced(flag("USE_Z", "Use Z values", "Work in 3-D, with the geometry's Z in metres."))
    yield advanced(
        field(
            "Z_FIELD",
            "Height field",
            "Work in 3-D, with heights in metres from this field and not from the geometry.",
            numeric=True,
        )
    )


def terrain_parameters() -> Iterator[Parameter]:
    yield advanced(
        whole_number(
            "NEIGHBOURS",
            "Neighbours",
            "How many nearby locations each density is taken from. More give a smoother terrain. "
            "Empty: 1.5 times the natural log of the number of locations.",
        )
    )
    yield advanced(
        choice(
            "STACKS",
            "Points that share a location",
            "Count a location once if its repeats are duplicate records and not separate events.",
            ["Every point counts", "A location counts once"],
        )
    )
    yield from height_parameters()


def terrain_settings(job: Job) -> dict[str, Any]:
    """The engine's arguments for `min_size` and `terrain_parameters`."""
    from ...algorithms.clusters.terrain import STACKS

    return {
        "min_size": job.whole_number("MIN_SIZE"),
        "neighbours": job.whole_number("NEIGHBOURS"),
        "stacks": job.choice("STACKS", STACKS),
    }


def cost_parameters(default: int, exponent: float) -> Iterator[Parameter]:
    yield choice(
        "COST",
        "Cost of a leg",
        "What a step of length t between two points costs. The steeper the cost, the more a path "
        "keeps to dense ground; the longest leg is the steepest.",
        ["Longest leg (LLPD)", "Power", "Exponential", "Quadratic", "Hyperbolic cosine"],
        default,
    )
    yield number(
        "EXPONENT",
        "Exponent of the power cost",
        "p in t to the p. Higher keeps to denser ground.",
        1,
        exponent,
    )
    scale = metres(
        "SCALE",
        "Scale",
        "s in the exponential, quadratic and hyperbolic cosine costs, on the ground. "
        "Empty: three times the median leg of the spanning tree.",
    )
    yield advanced(scale)


def path_settings() -> Iterator[Parameter]:
    yield from cost_parameters(default=1, exponent=2)
    yield from height_parameters()


def end_parameters() -> Iterator[Parameter]:
    for name, noun in (("START", "start"), ("END", "end")):
        yield source(name, f"{noun.title()}s", f"Where paths {noun}, in any CRS.")
        yield field(
            f"{name}_ID",
            f"{noun.title()} id field",
            f"Names each {noun} in the result. Empty: the feature id.",
            parent=name,
        )
    yield choice(
        "PAIRING",
        "Pairs",
        "Which starts go to which ends. The nearest end is the cheapest to reach.",
        ["All pairs", "Each start's nearest end", "Equal ids"],
    )


def chosen_cost(job: Job) -> Cost:
    from ...algorithms.distances.costs import COSTS, Cost

    return Cost(job.choice("COST", COSTS), job.number("EXPONENT") or 1, job.number("SCALE"))
