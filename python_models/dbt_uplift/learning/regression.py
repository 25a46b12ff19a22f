"""One response, three models of its mean in each arm: a GLM, that GLM boosted, and trees alone."""

import numpy as np

from dbt_uplift.learning.boosting import boost
from dbt_uplift.learning.formula import Constant, Formula
from dbt_uplift.learning.glm.fit import fit_glm
from dbt_uplift.learning.links import IDENTITY, LOG, LOGIT, Link
from dbt_uplift.learning.rows import Rows
from dbt_uplift.learning.screening import screen
from dbt_uplift.learning.sharing import shared


class Regression:
    """Each model is fitted when it is first asked for, on a response freed of its units."""

    def __init__(self, rows: Rows, response: np.ndarray, link: Link) -> None:
        self._all_rows, self._link = rows, link
        self._mean = float(np.average(response, weights=rows.weight)) if len(rows) else 0.0
        self._is_constant = not len(rows) or np.ptp(response) <= 1e-6 * abs(self._mean)
        self._shift, self._unit = 0.0, 1.0
        if link is IDENTITY and not self._is_constant:
            self._shift = self._mean
            self._unit = np.average((response - self._mean) ** 2, weights=rows.weight) ** 0.5
        elif link is not LOGIT and not self._is_constant:
            self._unit = self._mean
        self._response = ((response - self._shift) / self._unit).astype(np.float32)

    @property
    @shared
    def _constant(self) -> Formula:
        return Constant((self._mean,) * self._all_rows.n_arms)

    @property
    @shared
    def glm(self) -> Formula:
        return self._constant if self._is_constant else self._in_units(self._glm[0])

    @property
    @shared
    def boosted_glm(self) -> Formula:
        if self._is_constant:
            return self._constant
        formula, margin = self._glm
        forest = boost(self._rows, self._response, self._link, margin)
        return self._in_units(formula + forest) if forest else self.glm

    @property
    @shared
    def trees(self) -> Formula:
        if self._is_constant:
            return self._constant
        start = self._link.start(self._response, self._rows.weight)
        forest = boost(self._rows, self._response, self._link, np.full(len(self._rows), start))
        return self._in_units(forest + start) if forest else self._constant

    @property
    @shared
    def _rows(self) -> Rows:
        return screen(self._all_rows, self._response)

    @property
    @shared
    def _glm(self) -> tuple[Formula, np.ndarray]:
        return fit_glm(self._rows, self._response, self._link)

    def _in_units(self, margin: Formula) -> Formula:
        mean = self._link.mean(margin)
        if self._link is LOG:  # factors that never met in the rows can multiply to absurd amounts
            mean = mean.apply("at_most", float(self._response.max()))
        return mean if self._link is LOGIT else mean * self._unit + self._shift
