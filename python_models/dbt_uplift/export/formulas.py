"""Fitted formulas as SQL. What depends only on the arm and the period is worked out here."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial, reduce
from operator import and_

import numpy as np

from dbt_uplift.export.keys import Keys, is_among
from dbt_uplift.export.program import ONE, ZERO, Program, total
from dbt_uplift.learning.forest import ARM, Forest
from dbt_uplift.learning.formula import MAX_MARGIN, OPERATORS, Constant, Formula, Operation
from dbt_uplift.learning.lookups import Lookup, SumOfProducts
from dbt_uplift.learning.network import Network
from dbt_uplift.sql import number

MARGIN = f"least(greatest({{}}, {number(-MAX_MARGIN)}), {number(MAX_MARGIN)})"
TEMPLATES = {
    "add": "{} + {}",
    "subtract": "{} - {}",
    "multiply": "{} * {}",
    "divide": "{} / greatest({}, 1e-12)",
    "at_least": "greatest({}, {})",
    "at_most": "least({}, {})",
    "exp": f"exp({MARGIN})",
    "expit": f"1e0 / (1e0 + exp(-{MARGIN}))",
}
REARRANGING = ("control", "offers", "stack")


class Compiler:
    def __init__(
        self, program: Program, keys: Keys, periods: tuple[tuple[float, float], ...]
    ) -> None:
        self._program = program
        self._periods, self._shares = zip(*(periods or [(np.inf, 1.0)]), strict=True)
        self._key = cache(keys.of)
        self._values = cache(self._compile)

    def mean(self, formula: Formula) -> list[str]:
        """Over the periods, for each arm."""
        means = []
        for by_period in self._values(formula):
            terms = [f"{v} * {number(s)}" for v, s in zip(by_period, self._shares, strict=True)]
            means.append(self._program.define(total(terms)) if len(terms) > 1 else by_period[0])
        return means

    def _compile(self, formula: Formula) -> np.ndarray:
        """A name or a number for each arm and period."""
        match formula:
            case Constant(values):
                return np.array([[number(v)] * len(self._periods) for v in values], object)
            case Operation(operator, operands):
                return self._operation(operator, [self._values(each) for each in operands])
            case SumOfProducts(intercepts):
                return self._sums(len(intercepts), partial(self._products, formula))
            case Forest(n_arms=n_arms):
                return self._sums(n_arms, partial(self._trees, formula))
            case Network():
                return np.array([list(map(partial(self._network, formula), self._periods))], object)
        raise TypeError(f"{type(formula).__name__} has no SQL.")

    def _operation(self, operator: str, operands: list[np.ndarray]) -> np.ndarray:
        if operator in REARRANGING:
            return OPERATORS[operator](*operands)
        if operator == "total":
            return np.array([[self._program.define(total(list(a))) for a in operands[0].T]], object)

        def apply(*values: str) -> str:
            # The control's cost and an offer's indicator are zeros, which spare whole fits.
            if operator == "multiply" and ZERO in values:
                return ZERO
            if values[-1] == {"add": ZERO, "subtract": ZERO, "multiply": ONE}.get(operator):
                return values[0]
            return self._program.define(TEMPLATES[operator].format(*values))

        return np.vectorize(apply, [object])(*operands)

    def _sums(self, n_arms: int, terms: Callable[[int, float], list[str]]) -> np.ndarray:
        """The terms that every arm and period has are added up only once."""
        define = self._program.define
        each = [Counter(terms(arm, period)) for arm in range(n_arms) for period in self._periods]
        common = reduce(and_, each)
        shared = define(total(list(common.elements())))
        sums = [define(total([shared, *(own - common).elements()])) for own in each]
        return np.array(sums, object).reshape(n_arms, -1)

    def _products(self, formula: SumOfProducts, arm: int, period: float) -> list[str]:
        terms, alone = [], {"": np.array([formula.intercepts[arm]])}
        for product in formula.products:
            factors: dict[str, np.ndarray] = {}
            for factor in product:
                key, values = self._by_key(factor, arm % len(factor.table), period)
                factors[key] = factors.get(key, 1) * values
            if len(factors) == 1:
                ((key, values),) = factors.items()
                alone[key] = alone.get(key, 0) + values
            elif all(values.any() for values in factors.values()):
                terms.append(" * ".join(self._element(*each) for each in factors.items()))
        return [*terms, *(self._element(*each) for each in alone.items() if each[1].any())]

    def _by_key(self, lookup: Lookup, row: int, period: float) -> tuple[str, np.ndarray]:
        key = self._key(lookup.column, period)
        return key.name, lookup.table[row, key.codes]

    def _element(self, key: str, values: np.ndarray) -> str:
        values = values.round(12) + 0.0  # sums of short numbers stay short, and no zero is negative
        first, *others = np.unique(values)
        if not others:
            return number(first)
        if len(others) > 1:
            return self._program.define(f"uplift_element({key}, {self._program.numbers(values)})")
        is_first = is_among(key, values == first)
        return self._program.define(
            f"case when {is_first} then {number(first)} else {number(others[0])} end"
        )

    def _trees(self, forest: Forest, arm: int, period: float) -> list[str]:
        def goes_left(source: int, left: int | tuple[int, ...]) -> str:
            key, codes = (
                ("", np.array([arm]))
                if source == ARM
                else self._key(forest.columns[source], period)
            )
            return is_among(key, codes <= left if isinstance(left, int) else np.isin(codes, left))

        def subtree(tree: int, first: int, end: int) -> str:
            """Of the leaves from `first` up to `end`. Its root has most of them on its left."""
            if end - first == 1:
                return number(forest.leaves[tree, first])
            inside = (each for each in forest.splits[tree] if each[2] < 1 << (end - 1))
            source, left, mask = max(
                (each for each in inside if each[2] & -each[2] == 1 << first), key=lambda s: s[2]
            )
            test, middle = goes_left(source, left), mask.bit_length()
            if test in ("true", "false"):
                return subtree(tree, *((first, middle) if test == "true" else (middle, end)))
            then, otherwise = subtree(tree, first, middle), subtree(tree, middle, end)
            rest = otherwise[5:] if otherwise.startswith("case ") else f"else {otherwise} end"
            return f"case when {test} then {then} {rest}"

        return [subtree(tree, 0, len(splits) + 1) for tree, splits in enumerate(forest.splits)]

    def _network(self, network: Network, period: float) -> str:
        units = [
            self._element(*self._by_key(lookup, row, period))
            for lookup in network.lookups
            for row in range(len(lookup.table))
        ]
        for operand in network.operands:
            units.extend(self._values(operand)[:, self._periods.index(period)])
        for layer, (weights, biases) in enumerate(
            zip(network.weights, network.biases, strict=True)
        ):
            if layer:
                units = [self._program.define(f"greatest({unit}, 0e0)") for unit in units]
            sums = (
                [f"{u} * {number(w)}" for u, w in zip(units, column, strict=True) if w]
                for column in weights.T
            )
            units = [
                self._program.define(total([number(bias), *terms]))
                for bias, terms in zip(biases, sums, strict=True)
            ]
        return units[0]
