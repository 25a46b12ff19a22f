"""Fitted objects as plain JSON, which runs no code when it is loaded.

The text holds a list of nodes, each naming its type and fields. A node refers to earlier ones by
position, so a fit that several formulas share is written once. The last node is the object.
Type names, field names and operator names are the format: renaming one breaks stored models.
"""

import json
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from dbt_uplift.learning.fitted import CrossFit, Model, PropensityFit, PropensityModel, Training
from dbt_uplift.learning.forest import Forest
from dbt_uplift.learning.formula import PERIOD, Column, Constant, Operation
from dbt_uplift.learning.lookups import Lookup, SumOfProducts
from dbt_uplift.learning.network import Network

FORMAT = 1
TYPES: dict[str, type] = {
    "column": Column,
    "constant": Constant,
    "cross_fit": CrossFit,
    "forest": Forest,
    "lookup": Lookup,
    "model": Model,
    "network": Network,
    "operation": Operation,
    "propensity_fit": PropensityFit,
    "propensity_model": PropensityModel,
    "sum_of_products": SumOfProducts,
    "training": Training,
}
_NAMES = {cls: name for name, cls in TYPES.items()}


def dumps(fitted: object) -> str:
    positions: dict[str, int] = {}  # by the node's text, which merges equal nodes
    seen: dict[int, int] = {}

    def encode(value: Any) -> Any:
        if is_dataclass(value):
            if id(value) not in seen:
                node = {field.name: encode(getattr(value, field.name)) for field in fields(value)}
                node = {"type": _NAMES[type(value)], **node}
                text = json.dumps(node, allow_nan=False, separators=(",", ":"))
                seen[id(value)] = positions.setdefault(text, len(positions))
            return {"node": seen[id(value)]}
        if isinstance(value, np.ndarray):
            return {"array": value.tolist()}
        if isinstance(value, dict):
            return {"map": {key: encode(item) for key, item in value.items()}}
        if isinstance(value, tuple):
            return [encode(item) for item in value]
        return value

    encode(fitted)
    return f'{{"format":{FORMAT},"nodes":[{",".join(positions)}]}}'


def features_read(*texts: str) -> list[int]:
    """The positions of the features that any of these stored objects looks at."""
    nodes = (node for text in texts for node in json.loads(text)["nodes"])
    return sorted({node["index"] for node in nodes if node["type"] == "column"} - {PERIOD})


def loads[T](text: str, cls: type[T], features: list[int] | None = None) -> T:
    """Given the positions of some `features`, the object expects only those."""
    document = json.loads(text)
    if document["format"] != FORMAT:
        raise ValueError(
            f"The model is stored in format {document['format']}, and this version of dbt-uplift "
            f"reads format {FORMAT}. Upgrade dbt-uplift, or train again."
        )
    nodes: list[Any] = []

    def decode(value: Any) -> Any:
        match value:
            case list():
                return tuple(map(decode, value))
            case {"node": position}:
                return nodes[position]
            case {"array": values}:
                return np.array(values, np.float64)
            case {"map": items}:
                return {key: decode(item) for key, item in items.items()}
        return value

    for node in document["nodes"]:
        node_type = TYPES[node.pop("type")]
        if node_type is Column and features is not None and node["index"] != PERIOD:
            node["index"] = features.index(node["index"])
        nodes.append(node_type(**{name: decode(value) for name, value in node.items()}))
    if not isinstance(nodes[-1], cls):
        raise ValueError(f"Expected a stored {cls.__name__}, found a {type(nodes[-1]).__name__}.")
    return nodes[-1]
