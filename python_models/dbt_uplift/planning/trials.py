"""Offers that no past campaign holds: a first test of them, and learning from their trials."""

from dataclasses import asdict, replace

from dbt_uplift.engine import fetch
from dbt_uplift.planning.context import Context
from dbt_uplift.planning.features import find_features
from dbt_uplift.planning.recipe import Column, Recipe
from dbt_uplift.planning.results import Part
from dbt_uplift.planning.settings import Settings, of_stages
from dbt_uplift.planning.table import Table
from dbt_uplift.refusal import Caution, Refusal, refuse_any

OFFER = "uplift_offer"
# Twice what the checks of a history ask of an arm, as a part of them is held out.
LEAST_ROWS, LEAST_CONVERTERS = 100, 20


def blank_recipe(clients: Table, settings: Settings) -> Recipe:
    """A first test's. It has features to freeze, but no offer to score, and as yet no outcome."""
    unknown = Column(settings.outcome or "outcome", "null", "absent")
    recipe = Recipe(
        id=clients.find_id(settings.id),
        period=None,
        treatment=unknown,
        outcome=unknown,
        split=None,
        compare=[],
        # Nothing can leak from a campaign that is not yet sent.
        features=find_features(clients, replace(settings, features=settings.features or "all")),
        allow=[],
        control="",
        offers=[],
        revenue=1,
        cost=[],
        propensity=[],
        true_effect=[],
        learners=[],
        targets=["outcome"],
        is_conversion=True,
        has_revenue=False,
        has_money=False,
        clients_recur=False,
        settings=of_stages(asdict(settings), "training", "remembered"),
        cluster=clients.find_optional(settings.cluster, "uplift_cluster"),
    )
    refuse_any(clients.problems)
    return recipe


def first_tests(context: Context, clients: Table, parts: list[Part]) -> tuple[Table, Settings]:
    """Their rows in the form of a history, to make a recipe of, with the settings that it needs."""
    settings, dialect = context.settings, clients.dialect
    for part in parts:
        if names := [name for name in part.campaigns if context.frozen[name].is_blank]:
            break
    else:
        raise Refusal(
            "uplift_history is missing, and uplift_results holds no first test to learn from."
            + (" The events may not yet cover its window." if settings.events else "")
        )
    found = (part.table.get(name) for name in dict.fromkeys(settings.measured()))
    amounts = {f"amount_{i}": column for i, column in enumerate(filter(None, found))}
    taken = {column.name.lower() for column in amounts.values()}
    own = [dialect.identifier(name) for name in clients.types if name.lower() not in taken]
    control = "none" if settings.control is False else str(settings.control)
    columns = [
        f"if(assignments.is_sent, assignments.offer, {dialect.literal(control)}) as {OFFER}",
        *(f"results.{name} as {column.sql}" for name, column in amounts.items()),
        *(f"clients.{name}" for name in own),
    ]
    id = clients.as_text(clients.find_id(settings.id))
    source = f"""(select {", ".join(columns)}
        from {_with_results(context, part, {name: each.sql for name, each in amounts.items()})}
        left join (select *, {id} as uplift_client from {clients.source}) as clients
            on assignments.client_id = clients.uplift_client
        where assignments.propensity > 0
            and assignments.campaign in ({", ".join(map(dialect.literal, names))})) as tested"""
    frozen = [feature.source.name for feature in context.frozen[names[0]].features]
    if context.settings.events:  # their features are built anew
        frozen = [name for name in frozen if name in clients.names]
    features = settings.features if isinstance(settings.features, list) else frozen
    table = Table.of(context.engine, "results, like uplift_clients,", source, clients.problems)
    return (
        replace(table, built=clients.built),
        replace(settings, treatment=OFFER, control=control, features=features),
    )


def tried_offers(context: Context, parts: list[Part]) -> list[str]:
    """The new offers whose trials have enough results to learn from, the most tried first."""
    names = [name for part in parts for name in part.campaigns]
    new = {offer for name in names for offer in context.campaigns[name].new_offers}
    sizes = {offer: [0, 0, 0] for offer in sorted(new)}
    for part in parts if new else []:
        outcome = part.table.as_number(part.table.get(context.settings.outcome or ""))
        literal = part.table.dialect.literal
        for row in fetch(
            context.engine,
            f"""select assignments.offer, count(*) as sent,
                count(if(results.outcome <> 0, 1, null)) as converters,
                count(if(results.outcome = 1, null, 1)) as others
            from {_with_results(context, part, {"outcome": outcome})}
            where assignments.is_sent and assignments.offer in ({", ".join(map(literal, new))})
                and assignments.campaign in ({", ".join(map(literal, ["", *part.campaigns]))})
            group by assignments.offer""",
        ):
            offer, *counts = row.values()
            sizes[offer] = [sum(pair) for pair in zip(sizes[offer], counts, strict=True)]

    enough = [
        offer
        for offer, (sent, *sides) in sorted(sizes.items(), key=lambda item: -item[1][0])
        if sent >= LEAST_ROWS and min(sides) >= LEAST_CONVERTERS
    ]
    for offer in sizes.keys() - enough:
        sent, converters, _ = sizes[offer]
        detail = (
            f'The offer "{offer}" has had {sent} sends and {converters} conversions. To be scored'
            f" it needs {LEAST_ROWS} and {LEAST_CONVERTERS}, so keep exploring it."
        )
        context.cautions.append(Caution("new_offer", offer, detail))
    return enough


def _with_results(context: Context, part: Part, amounts: dict[str, str]) -> str:
    columns = {name: part.columns[name] for name in ("campaign", "client_id")} | amounts
    selected = ", ".join(f"{value} as {name}" for name, value in columns.items())
    return f"""{context.assignments} as assignments
        left join (select {selected} from {part.table.source}) as results
            on assignments.campaign = results.campaign
                and assignments.client_id = results.client_id"""
