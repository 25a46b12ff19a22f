"""The offers that may be sent now."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dbt_uplift.planning.arms import MOST_OFFERS, find_label, named, with_new
from dbt_uplift.planning.settings import Settings
from dbt_uplift.refusal import nearest, refuse_any


class Offer(NamedTuple):
    position: int
    offer: str
    is_new: bool  # the model cannot score it, so it is only sent at random
    scored_as: str | None  # the offer whose row of the scores has the client's baseline
    send_cost: float
    stock: int | None


def live_offers(scored: list[str], settings: Settings) -> list[Offer]:
    known, problems = with_new(scored, settings.offers), []
    wanted = [find_label(name, known) for name in settings.offers or scored]
    live = [offer for offer in known if offer in wanted]
    if len(known) > MOST_OFFERS:
        problems.append(f"With uplift_offers there are more than the limit of {MOST_OFFERS}.")
    if scored and not settings.explore:
        problems += [
            f'uplift_offers has "{offer}", which the model does not know. Did you mean'
            f' "{nearest(offer, scored)}"? To try a new offer, set uplift_explore.'
            for offer in known[len(scored) :]
        ]

    def each(setting: str, value: Any) -> Mapping[str, Any]:
        if not isinstance(value, dict):
            return dict.fromkeys(live, value)
        found = named(value, setting, known, problems)
        problems.extend(
            f'uplift_{setting} lacks the offer "{offer}".'
            + (" Give its column, or true for everyone." if setting == "eligible" else "")
            for offer in live
            if offer not in found
        )
        return found

    each("eligible", settings.eligible)
    send_cost = each("send_cost", settings.send_cost)
    stock = named(settings.stock, "stock", known, problems)
    refuse_any(problems)
    return [
        Offer(
            position=position,
            offer=offer,
            is_new=offer not in scored,
            scored_as=offer if offer in scored else next(iter(scored), None),
            send_cost=send_cost[offer],
            stock=stock.get(offer),
        )
        for position, offer in enumerate(live, start=1)
    ]
