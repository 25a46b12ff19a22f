"""The totals that the report needs and no table holds."""

from dbt_uplift.engine import fetch
from dbt_uplift.outputs.run import Run
from dbt_uplift.report.rows import Rows


def backdated(run: Run) -> Rows:
    """Campaigns whose window had begun well before they were frozen."""
    days = run.engine.dialect.epoch_days.format
    return fetch(
        run.engine,
        f"""select campaign, {days("min(assigned_at)")} - {days("min(sent_at)")} as days
        from {run.project.relation("uplift_assignments")}
        where window_days is not null and sent_at < assigned_at - interval 2 day
        group by campaign order by campaign""",
    )


def frozen(run: Run, campaign: str) -> Rows:
    """The campaign's clients who are sent each offer, and withheld from it."""
    return fetch(
        run.engine,
        f"""select offer, count(if(is_sent, 1, null)) as sent_clients,
            count(if(role = 'holdout', 1, null)) as holdout_clients
        from {run.project.relation("uplift_assignments")}
        where campaign = {run.engine.dialect.literal(campaign)} and (is_sent or role = 'holdout')
        group by offer order by sent_clients desc, offer""",
    )


def options(run: Run) -> Rows:
    """For how many sampled clients each offer is comparable, worthwhile and best."""
    return fetch(
        run.engine,
        f"""select offer, count(*) as comparable, count(if(gain > 0, 1, null)) as worthwhile,
            count(if(gain = most, 1, null)) as best
        from (
            select offer, gain, max(gain) over (partition by client_id) as most
            from {run.project.relation("uplift_sample_options")} where eligible and supported
        ) as comparable_options
        group by offer""",
    )


def harms(run: Run) -> Rows:
    """What the audience is expected to add to each."""
    return fetch(
        run.engine,
        f"""select harms.harm, sum(harms.effect) as effect, sum(harms.cost) as cost
        from {run.project.relation("uplift_harm_scores")} as harms
        inner join {run.project.relation("uplift_audience")} as audience
            on harms.client_id = audience.client_id and harms.offer = audience.offer
        group by harms.harm order by harms.harm""",
    )
