"""The control and the offers, and the settings that name them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from dbt_uplift.engine import Engine, fetch
from dbt_uplift.planning.recipe import Column
from dbt_uplift.planning.settings import Label
from dbt_uplift.planning.table import Table
from dbt_uplift.refusal import Refusal

MOST_OFFERS = 20
SPELLINGS = [("0", "false", "no"), ("1", "true", "yes")]


@dataclass(frozen=True)
class Arms:
    control: str
    offers: list[str]
    is_conversion: bool


def find_arms(
    engine: Engine, history: Table, id: Column, treatment: Column, outcome: Column, control: Label
) -> Arms:
    """Offers are ordered by size, not by label, so that relabelling them changes no score."""
    arms = fetch(
        engine,
        f"""select label, count(*) as size, count(if(outcome not in (0, 1), 1, null)) as amounts
        from (
            select {history.as_text(treatment)} as label, {history.as_number(outcome)} as outcome,
                {id.sql} as client_id
            from {history.source}
        ) as labelled
        where label is not null
        group by label
        order by size desc, min(client_id)
        limit {MOST_OFFERS + 2}""",
    )
    labels = [arm["label"] for arm in arms]
    sizes = ", ".join(f'"{arm["label"]}" ({arm["size"]} rows)' for arm in arms)
    found = f'The column "{treatment.name}" holds {sizes or "no labels"}'
    control_label = find_label(control, labels)

    if len(labels) > MOST_OFFERS + 1:
        problem = (
            f"There are more offers than the limit of {MOST_OFFERS}. {found} and maybe more. "
            "Group them, or check uplift_treatment."
        )
    elif len(labels) < 2:
        problem = f"The history needs a control and at least one offer. {found}."
    elif control_label is None:
        named = "0 or false" if control is False else f'"{control}"'
        problem = (
            f"The control label {named} is absent. {found}. "
            "Set uplift_control to the label for no offer."
        )
    else:
        offers = [label for label in labels if label != control_label]
        return Arms(control_label, offers, not any(arm["amounts"] for arm in arms))
    raise Refusal(*history.problems, problem)


def find_label(value: Label, labels: Iterable[str]) -> str | None:
    """The label that a setting means. YAML turns no, false, yes and true into booleans."""
    if isinstance(value, str) and value in labels:
        return value
    text = re.sub(r"^(\d+)\.0$", r"\1", str(value).strip().lower())
    meant = next((spellings for spellings in SPELLINGS if text in spellings), (text,))
    return next((label for label in labels if label.strip().lower() in meant), None)


def with_new(offers: list[str], listed: Iterable[Label] | None) -> list[str]:
    """The offers, and after them those of the list that are none of them."""
    known = list(offers)
    for name in listed or []:
        if find_label(name, known) is None:
            known.append(str(name))
    return known


def named[T](
    values: dict[str, T], setting: str, offers: list[str], problems: list[str]
) -> dict[str, T]:
    """A map by offer, with the offers' own labels as its keys."""
    found = {}
    for name, value in values.items():
        if (label := find_label(name, offers)) is None:
            problems.append(
                f'uplift_{setting} has "{name}", which is no offer. They are {", ".join(offers)}.'
            )
        else:
            found[label] = value
    return found


def by_offer[T](
    value: T | dict[str, T],
    setting: str,
    offers: list[str],
    problems: list[str],
    new: Iterable[Label] | None = None,
) -> list[T]:
    """One value for each offer, from one value or a map by offer, which may name `new` ones too."""
    if not isinstance(value, dict):
        return [value] * len(offers)
    found = {find_label(label, with_new(offers, new)): item for label, item in value.items()}
    if None in found or not found.keys() >= set(offers):
        problems.append(
            f"uplift_{setting} must name every offer and nothing else. It has {', '.join(value)}, "
            f"and the offers are {', '.join(offers)}."
        )
    return [found[offer] for offer in offers if offer in found]
