"""The results of fitting: what is stored, and what scores clients. Safe to share among threads."""

from dataclasses import dataclass

import numpy as np

from dbt_uplift.learning.data import Scores, Target
from dbt_uplift.learning.formula import Formula, predict


@dataclass(frozen=True)
class CrossFit:
    """The same formulas fitted without each fold in turn, and on all training rows."""

    without_fold: tuple[tuple[Formula, ...], ...]
    for_test_rows: tuple[Formula, ...]

    def predict(
        self, features: np.ndarray, period: np.ndarray, bucket: np.ndarray, is_test: np.ndarray
    ) -> list[np.ndarray]:
        """Each formula's values, from a fit that never saw the row."""
        n_folds = len(self.without_fold)
        fit_of_row = np.where(is_test, n_folds, bucket % n_folds)
        results: list[np.ndarray] = []
        for fit, formulas in enumerate((*self.without_fold, self.for_test_rows)):
            rows = np.flatnonzero(fit_of_row == fit)
            parts = predict(formulas, features.T.take(rows, axis=1).T, period[rows])
            results = results or [np.empty((part.shape[1], len(features))).T for part in parts]
            for result, part in zip(results, parts, strict=True):
                result[rows] = part
        return results


@dataclass(frozen=True)
class PropensityModel:
    formula: Formula

    def predict(self, features: np.ndarray) -> np.ndarray:
        """Each arm's chance, (n, K+1), over all periods."""
        return predict([self.formula], features)[0]


@dataclass(frozen=True)
class PropensityFit:
    model: PropensityModel
    cross_fit: CrossFit

    def cross_fitted(
        self, features: np.ndarray, period: np.ndarray, bucket: np.ndarray, is_test: np.ndarray
    ) -> np.ndarray:
        """Each arm's chance, (n, K+1), for rows of the history."""
        return self.cross_fit.predict(features, period, bucket, is_test)[0]


@dataclass(frozen=True)
class Model:
    formulas: dict[str, Formula]  # by field of Scores
    periods: tuple[tuple[float, float], ...] = ()  # each with its share; none means the latest

    def score(self, features: np.ndarray) -> Scores:
        return _score_together([self], features)[0]

    def predict(self, name: str, features: np.ndarray) -> np.ndarray:
        """One field of the scores."""
        return _over_periods([self.formulas[name]], features, self.periods)[0]


@dataclass(frozen=True)
class Training:
    model: Model  # the chosen learner, refitted on all rows
    heldout_models: tuple[dict[str, Model], ...]  # for each fold that is judged, by learner
    cross_fit: CrossFit
    weights: tuple[tuple[Target, int, str, float], ...]  # target, offer, candidate, weight
    harm_fits: tuple[CrossFit, ...] = ()  # each harm to expect in each arm

    def heldout(self, features: np.ndarray, fold: int = 0) -> dict[str, Scores]:
        """By learners that never saw the fold's rows."""
        models = self.heldout_models[fold]
        return dict(zip(models, _score_together(list(models.values()), features), strict=True))

    def nuisance(
        self, features: np.ndarray, period: np.ndarray, bucket: np.ndarray, is_test: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
        """Expected outcome, revenue and cost in each arm, (n, K+1), for rows of the history."""
        outcome, *money = self.cross_fit.predict(features, period, bucket, is_test)
        return (outcome, money[0], money[1]) if money else (outcome, None, None)


def _score_together(models: list[Model], features: np.ndarray) -> list[Scores]:
    """Score in one pass, so that the fits which models share are evaluated once."""
    formulas = list(dict.fromkeys(f for model in models for f in model.formulas.values()))
    values = dict(zip(formulas, _over_periods(formulas, features, models[0].periods), strict=True))
    scores = []
    for model in models:
        fields = {name: values[formula] for name, formula in model.formulas.items()}
        scores.append(Scores(**fields | {"baseline": fields["baseline"][:, 0]}))
    return scores


def _over_periods(
    formulas: list[Formula], features: np.ndarray, periods: tuple[tuple[float, float], ...]
) -> list[np.ndarray]:
    if not periods:
        return predict(formulas, features)
    means: list[np.ndarray] = [np.zeros(1, np.float32)] * len(formulas)
    for period, share in periods:
        values = predict(formulas, features, np.full(len(features), period, np.float32))
        means = [mean + share * value for mean, value in zip(means, values, strict=True)]
    return means
