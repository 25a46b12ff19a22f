"""Side effects: each is learned as an outcome of its own, and its cost comes off the profit."""

from dataclasses import replace

from dbt_uplift.learning.fitted import Model, Training
from dbt_uplift.learning.formula import stack, weighted_sum


def net_of_harms(training: Training, harms: list[Training], costs: list[float]) -> Training:
    if not harms:
        return training

    def net(model: Model, of_harms: list[Model]) -> Model:
        effects = [each.formulas["uplift"] for each in of_harms]
        formulas = model.formulas | {"harms": stack(effects)}
        if "profit_uplift" in formulas:
            formulas["profit_uplift"] -= weighted_sum(zip(effects, costs, strict=True))
        return replace(model, formulas=formulas)

    heldout = tuple(
        {
            name: net(
                model, [only for each in harms for only in each.heldout_models[fold].values()]
            )
            for name, model in models.items()
        }
        for fold, models in enumerate(training.heldout_models)
    )
    model = net(training.model, [each.model for each in harms])
    cross_fits = tuple(each.cross_fit for each in harms)
    return replace(training, model=model, heldout_models=heldout, harm_fits=cross_fits)
