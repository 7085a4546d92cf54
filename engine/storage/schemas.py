"""What is stored of each class: its keys, as `key` or as `key=attribute`.

A key is part of a format. An attribute may be renamed freely, here and in its class; a new or
changed key needs a migration, and files in tests/stored.
"""

from collections.abc import Mapping
from typing import Any, get_origin

import numpy as np
import pandas as pd
from cattrs import Converter
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override
from cattrs.preconf.json import make_converter

from engine.claims.roles import Roles
from engine.features.catalogue import Feature
from engine.features.encodings import OneHot, ScaledEvidence, ScaledNumber
from engine.features.levels import Levels
from engine.features.schema import Schema
from engine.features.scorecard import Evidence
from engine.reading.conform import ColumnFormat
from engine.scoring.cluster_model import Centres, ClusterModel
from engine.scoring.ensemble.linear import Linear, Trend
from engine.scoring.ensemble.mixing import Ensemble, Mix
from engine.scoring.ensemble.selection import RankerSelection
from engine.scoring.ensemble.trees import Codes, TreeInputs, Trees
from engine.scoring.model import Model, Origin
from engine.scoring.reasons import FeatureCounts
from engine.scoring.risk import RiskModel
from engine.text.topics import Topic, TopicModel

MODEL_KEYS: dict[type, str] = {
    Model: "origin roles schema clusters flagged_clusters descriptions ensemble ranker past "
    "flags_by_hand high_risks",
    Origin: "file sha256 noun n_claims n_decided",
    Roles: "label positive claim_id date amount text latitude longitude zip city state country",
    Schema: "features categories needed optional has_header",
    Feature: "columns part topics",
    TopicModel: "terms idf topics",
    Topic: "terms weights",
    ColumnFormat: "name kind notation missing is_yes_or_no date_code",
    Centres: "encoders weights centres numbers by_angle noise",
    ScaledEvidence: "evidence centre spread width",
    ScaledNumber: "median centre spread width",
    OneHot: "levels common",
    Evidence: "levels weights",
    Levels: "name categories tops exact",
    Ensemble: "cluster_model linear inputs trees mixes choice=selection n_tree_rows",
    RiskModel: "points clusters intercept offsets",
    Linear: "trends effects intercept",
    Trend: "scaled slope mean",
    TreeInputs: "features ordered",
    Codes: "levels numbers",
    Trees: "start roots depths columns ranges children values",
    Mix: "intercept weights",
    RankerSelection: "ranker reason roc_auc average_precision n_claims base_rate",
    FeatureCounts: "levels outcomes claims",
}


def converter_for(keys: Mapping[type, str]) -> Converter:
    """It refuses a class that has an attribute with no key, which would silently be lost."""
    converter = make_converter()

    def is_array(kind: Any) -> bool:
        return np.ndarray in (kind, get_origin(kind))

    def renames(kind: Any) -> dict[str, Any]:
        pairs = [
            (entry.partition("=")[0], entry.rpartition("=")[2]) for entry in keys[kind].split()
        ]
        if {attribute for _, attribute in pairs} != kind.__dataclass_fields__.keys():
            raise NotImplementedError(f"The stored keys of {kind.__name__} are out of date.")
        return {attribute: override(rename=key) for key, attribute in pairs}

    def is_record(kind: Any) -> bool:
        return hasattr(kind, "__dataclass_fields__")

    converter.register_unstructure_hook_factory(
        is_record, lambda kind: make_dict_unstructure_fn(kind, converter, **renames(kind))
    )
    converter.register_structure_hook_factory(
        is_record, lambda kind: make_dict_structure_fn(kind, converter, **renames(kind))
    )
    converter.register_unstructure_hook_func(
        is_array, lambda array: {"type": array.dtype.name, "values": array.tolist()}
    )
    converter.register_structure_hook_func(
        is_array, lambda document, _: np.array(document["values"], document["type"])
    )
    converter.register_unstructure_hook(pd.Index, pd.Index.tolist)
    converter.register_structure_hook(pd.Index, lambda names, _: pd.Index(names, dtype="str"))
    converter.register_structure_hook(
        ClusterModel | Centres, lambda document, _: converter.structure(document, Centres)
    )
    return converter
