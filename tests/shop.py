"""What the demo's shop truly earns from an audience."""

DRIVERS = "order_rate, basket, likes_fashion, weeks_away, recent_visits, had_voucher"
TRUE_PROFIT = "select sum(true_profit_uplift) from uplift_shop_customers"
EARNED = f"{TRUE_PROFIT} join uplift_audience on customer_id = client_id::bigint"


def earnings(project, **demo):
    """From raw events, and from the same sends with the simulator's own drivers as columns."""
    project.run(demo="shop", baselines=[], **demo)
    found = {
        "best possible": project.value(f"{TRUE_PROFIT} where true_profit_uplift > 0"),
        "everybody": project.value(TRUE_PROFIT),
        "events": project.value(EARNED),
    }
    history = project.frame(
        f"""select customer_id, week, got_voucher, {DRIVERS},
            measure_0 as bought, measure_1 as margin, measure_2 as discount
        from uplift_shop_weeks
        join uplift_event_outcomes on customer_id = client_id and starts = sent_time"""
    )
    clients = project.frame(f"select customer_id, {DRIVERS} from uplift_shop_weeks where week = 78")
    project.run(
        history=project.save(history),
        clients=project.save(clients, "clients.parquet"),
        **{"id": "customer_id", "period": "week", "treatment": "got_voucher", "features": "all"},
        **{"outcome": "bought", "revenue": "margin", "cost": "discount", "baselines": []},
    )
    return found | {"drivers": project.value(EARNED)}
