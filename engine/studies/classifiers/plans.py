"""What a study tries: discretise → select → resample → classify, and the papers' own choices."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

from engine.clustering.fuzzy_cmeans import FuzzyCMeans
from engine.clustering.swarm_fcm import SSAFCM
from engine.core.errors import InputError
from engine.features.discretise import MDLPDiscretiser
from engine.features.selection import CFSSelector, TopHalfSelector
from engine.studies.classifiers.estimators import CLASSIFIERS
from engine.studies.classifiers.fence import FenceSampler
from engine.studies.classifiers.samplers import RandomSampler

NONE = "none"


@dataclass(frozen=True)
class StepOption:
    title: str
    build: Callable[[int], Any] = lambda _seed: None  # a transformer or sampler, from a seed


DISCRETISERS = {
    NONE: StepOption("None"),
    "mdlp": StepOption("MDLP", lambda _seed: MDLPDiscretiser()),
}
SELECTORS = {
    NONE: StepOption("None"),
    "relief": StepOption("Relief", partial(TopHalfSelector, "relief")),
    "su": StepOption("SU", partial(TopHalfSelector, "uncertainty")),
    "cfs": StepOption("CFS", lambda _seed: CFSSelector()),
}
RESAMPLERS = {
    NONE: StepOption("None"),
    "over": StepOption(
        "Oversample", lambda seed: RandomSampler(oversample=True, random_state=seed)
    ),
    "under": StepOption(
        "Undersample", lambda seed: RandomSampler(oversample=False, random_state=seed)
    ),
    "fcm": StepOption("FCM fence", partial(FenceSampler, FuzzyCMeans)),
    "ssa-fcm": StepOption("SSA-FCM fence", partial(FenceSampler, SSAFCM)),
}
STEPS: dict[str, Mapping[str, Any]] = {
    "discretise": DISCRETISERS,
    "select": SELECTORS,
    "resample": RESAMPLERS,
    "classifier": CLASSIFIERS,
}


@dataclass(frozen=True)
class Recipe:
    """The steps before the classifier: what the papers call a preparation."""

    discretise: str = NONE
    select: str = NONE
    resample: str = NONE

    @property
    def title(self) -> str:
        titles = [STEPS[step][name].title for step, name in vars(self).items() if name != NONE]
        return " + ".join(titles) or "As it is"


@dataclass(frozen=True)
class Plan:
    recipes: tuple[Recipe, ...]
    classifiers: tuple[str, ...]
    grid_search: bool = False

    def __len__(self) -> int:
        return len(self.recipes) * len(self.classifiers)

    @classmethod
    def crossing(cls, chosen: Mapping[str, Sequence[str]]) -> Plan:
        """Every combination of the names chosen for each of `STEPS`.

        A step with none chosen is skipped; with no classifier chosen, all are tried.
        """
        for step, names in chosen.items():
            if unknown := [name for name in names if name not in STEPS[step]]:
                raise InputError(
                    f'"{unknown[0]}" is no choice for {step}: choose from {", ".join(STEPS[step])}.'
                )
        *steps, classifiers = (dict.fromkeys(chosen.get(step, ())) for step in STEPS)
        recipes = product(*(names or [NONE] for names in steps))
        return cls(tuple(Recipe(*names) for names in recipes), tuple(classifiers or CLASSIFIERS))


@dataclass(frozen=True)
class Preset:
    title: str
    plan: Plan


_RANDOM = ("over", "under")
PRESETS = {
    "quick": Preset(
        "Quick",
        Plan(
            (Recipe(), Recipe(resample="under"), Recipe("mdlp", "su", "under")),
            ("logistic", "forest", "xgboost"),
        ),
    ),
    "ssa-fcm": Preset(
        "SSA-FCM paper, 3 × 3",
        Plan.crossing(
            {
                "resample": ["under", "fcm", "ssa-fcm"],
                "classifier": ["forest", "logistic", "xgboost"],
            }
        ),
    ),
    "integrated": Preset(
        "Integrated study, all 60",
        Plan(
            (
                *(Recipe(resample=name) for name in (NONE, *_RANDOM)),
                *(Recipe(*names) for names in product(DISCRETISERS, list(SELECTORS)[1:], _RANDOM)),
            ),
            ("knn", "logistic", "cart", "forest"),
        ),
    ),
}


def plan_of(preset: str | None, chosen: Mapping[str, Sequence[str]]) -> Plan:
    """A preset, with the classifiers `chosen` if any, or else the crossing of the chosen steps."""
    custom = Plan.crossing(chosen)
    if any(names for step, names in chosen.items() if step != "classifier"):
        if preset is not None:
            raise InputError("A preset has its own steps: give a preset or steps, not both.")
        return custom
    if (preset := preset or "quick") not in PRESETS:
        raise InputError(f'"{preset}" is not a preset: choose from {", ".join(PRESETS)}.')
    plan = PRESETS[preset].plan
    return Plan(plan.recipes, custom.classifiers if chosen.get("classifier") else plan.classifiers)
