"""A small shop's raw tables, and its features and outcomes worked out one row at a time."""

import numpy as np
import pandas as pd

AS_OF = pd.Timestamp("2026-06-01 09:00")
DEPARTMENTS = {"food": "food", "Kid's {{ toys }}": "kid_s_toys", "kid s toys": "kid_s_toys_2"}
EVENTS = {
    "orders": {"id": "buyer", "at": "at", "amounts": ["margin"], "categories": ["depart ment"]},
    "visits": {"at": "day"},
}
SETTINGS = {
    **{"id": "id", "treatment": "arm", "control": "none", "sent_at": "sent", "as_of": str(AS_OF)},
    **{"outcome": "orders", "window_days": 14, "revenue": "orders.margin", "cost": "orders.off"},
    "baselines": [],
}
OWN = {"period": "wave", "features": ["is_even", "joined"], "eligible": "consent"}
FEATURES = "from uplift_event_features where {} order by client_id, as_of"


def days(count):
    return pd.to_timedelta(count, unit="D").round("s").as_unit("us")


def orders_of(buyers, start, length, seed, off=0.0):
    rng, size = np.random.default_rng(seed), len(buyers)
    columns = {
        "buyer": np.asarray(buyers),
        "at": start + days(rng.uniform(0, length, size)),
        "margin": np.where(rng.random(size) < 0.02, np.nan, rng.gamma(4, 5, size).round(2)),
        "off": off,
        "depart ment": rng.choice([*DEPARTMENTS, None], size, p=[0.5, 0.3, 0.15, 0.05]),
    }
    return pd.DataFrame(columns)


def visits_of(clients, start, length, seed):
    rng, size = np.random.default_rng(seed), clients * length // 60
    day = start + days(rng.integers(0, length, size))
    return pd.DataFrame({"id": rng.integers(0, clients, size), "day": day.date})


def background(clients, start, length, seed):
    """A tenth of the clients never order by themselves."""
    buyers = np.random.default_rng([seed, 1]).integers(
        clients // 10, clients, clients * length // 80
    )
    return orders_of(buyers, start, length, seed)


def shop(clients=900, offers=("gift", "coupon")):
    """An offer brings an extra order from 40% of the even ids. The last campaign is too recent."""
    rng, start = np.random.default_rng(0), pd.Timestamp("2025-01-01")
    people = pd.DataFrame({"id": range(clients)}).assign(
        is_even=lambda frame: frame.id % 2 == 0,
        joined=start - days(rng.integers(0, 2000, clients)),
        consent=lambda frame: frame.id % 7 > 0,
    )
    times = {"march": "2026-03-02 10:30", "april": "2026-04-06", "may": "2026-05-25 08:00"}
    sends = pd.concat(
        people.drop(columns="consent").assign(
            wave=wave, sent=pd.Timestamp(time), arm=rng.choice(["none", *offers], clients)
        )
        for wave, time in times.items()
    ).reset_index(drop=True)
    moved = sends[(sends.arm != "none") & sends.is_even & (rng.random(len(sends)) < 0.4)]
    extra = [orders_of(rows.id, time, 6, 1, off=2.0) for time, rows in moved.groupby("sent")]
    length = (AS_OF - start).days
    orders = pd.concat([background(clients, start, length, 2), *extra], ignore_index=True)
    return {
        "history": sends,
        "clients": people,
        "orders": orders,
        "visits": visits_of(clients, start, length, 3),
    }


def saved(project, tables, **settings):
    paths = {name: project.save(rows, f"{name}.parquet") for name, rows in tables.items()}
    events = {name: feed | {"input": paths.pop(name)} for name, feed in EVENTS.items()}
    return SETTINGS | paths | {"events": events} | settings


def features_by_hand(tables, client, as_of):
    orders, visits, sends = (tables[name] for name in ("orders", "visits", "history"))
    orders, today, found = orders[orders.buyer == client], as_of.normalize(), {}

    def before(times, length=9999):
        is_date = times == times.dt.normalize()
        by_day = (times < today) & (times >= today - days(length))
        return by_day.where(is_date, (times < as_of) & (times >= as_of - days(length)))

    offered = sends.sent[(sends.id == client) & (sends.arm != "none")].dt.normalize()
    visited = pd.to_datetime(visits.day[visits.id == client])
    for name, times in {"orders": orders["at"], "visits": visited, "sends": offered}.items():
        ages = (today - times[before(times)].dt.normalize()).dt.days
        found[f"{name}_days_since_last"] = ages.min()
        for length in (30, 90) if name == "sends" else (7, 30, 90, 365):
            found[f"{name}_count_{length}d"] = before(times, length).sum()
        if name != "sends":
            found[f"{name}_days_since_first"] = ages.max()
            found[f"{name}_trend"] = found[f"{name}_count_30d"] - found[f"{name}_count_90d"] / 3
    for length in (30, 90, 365):
        found[f"orders_margin_sum_{length}d"] = orders.margin[before(orders["at"], length)].sum()
    year = orders[before(orders["at"], 365)]
    found["orders_margin_mean_365d"] = year.margin.mean()
    for level, name in DEPARTMENTS.items():
        found[f"orders_depart_ment_share_{name}"] = (year["depart ment"] == level).mean()
    return found


def assert_features(found, tables):
    expected = [features_by_hand(tables, row.client_id, row.as_of) for row in found.itertuples()]
    pd.testing.assert_frame_equal(
        found.drop(columns=["client_id", "as_of"]).astype(float).reset_index(drop=True),
        pd.DataFrame(expected).astype(float),
        check_like=True,
    )


def outcomes_by_hand(sends, orders):
    pairs = sends.reset_index().merge(orders, left_on="id", right_on="buyer")
    within = pairs[(pairs["at"] >= pairs.sent) & (pairs["at"] < pairs.sent + days(14))]
    totals = (
        within.assign(outcome=1)
        .groupby("index")
        .agg({"outcome": "max", "margin": "sum", "off": "sum"})
    )
    return sends.join(totals).fillna(dict.fromkeys(totals, 0))


def checks(project, status="warn"):
    rows = project.rows(f"from uplift_checks where status = '{status}'")
    return {row["check_name"]: row["detail"] for row in rows}


def feature(project, name):
    return project.value(f"select column_name from uplift_feature_names where feature = '{name}'")
