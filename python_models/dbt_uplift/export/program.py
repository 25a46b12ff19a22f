"""Named expressions, arranged as nested subqueries so that each is computed once.

Expressions are written in sqlglot's own SQL. Users' names and labels, and lists of numbers, stand
in them as `:p0`, `:p1`, so that nothing ever parses or searches those.
"""

import re
from collections import Counter
from collections.abc import Iterable

from sqlglot import ErrorLevel, exp, parse_one

from dbt_uplift.export.dialects import Target
from dbt_uplift.refusal import Refusal
from dbt_uplift.sql import number

NAME = re.compile(r"\bv\d+\b")
PLAIN = re.compile(r"v\d+|-?[\d.]+e[-+]?\d+|true|false")  # needs no name
ZERO, ONE = number(0), number(1)
MOST_TERMS = 24  # between two brackets, as engines recurse once for each


def total(terms: list[str]) -> str:
    terms = [term for term in terms if term != ZERO]
    while len(terms) > MOST_TERMS:
        starts = range(0, len(terms), MOST_TERMS)
        terms = [f"({' + '.join(terms[start : start + MOST_TERMS])})" for start in starts]
    return " + ".join(terms) or ZERO


class Program:
    def __init__(self, target: Target) -> None:
        self.target = target
        self._names: dict[str, str] = {}  # by expression
        self._inputs: set[str] = set()
        self._placeholders: dict[str, str] = {}  # by their SQL in the target's dialect

    def define(self, sql: str) -> str:
        if PLAIN.fullmatch(sql):
            return sql
        return self._names.setdefault(sql, f"v{len(self._names)}")

    def read(self, sql: str) -> str:
        """Defines an expression of the clients' columns, which only the innermost query sees."""
        self._inputs.add(name := self.define(sql))
        return name

    def column(self, name: str) -> str:
        if self.target.folds_to_upper and re.fullmatch(r"[a-z_][a-z0-9_]*", name):
            name = name.upper()
        return self._verbatim("clients." + exp.to_identifier(name, True).sql(self.target.name))

    def text(self, value: str) -> str:
        # Spark would substitute ${name}, even inside quotes.
        parts = re.split(r"(?<=\$)(?=\{)", value)
        literals = (exp.Literal.string(part).sql(self.target.name) for part in parts)
        return self._verbatim(" || ".join(literals))

    def numbers(self, values: Iterable[float]) -> str:
        return self._verbatim(", ".join(map(number, values)))

    def select(self, outputs: dict[str, str], joined: str = "") -> str:
        """What no output needs is left out, and what is used once is written where it is used."""
        columns, outputs = self._inlined(outputs)
        depth: dict[str, int] = {}
        for name, sql in columns.items():
            depth[name] = 1 + max((depth[each] for each in NAME.findall(sql)), default=0)

        layers = [outputs]
        for level in range(max(depth.values()), 0, -1):
            needed = dict.fromkeys(NAME.findall(" ".join(layers[-1].values())))
            layers.append({n: columns[n] if depth[n] == level else n for n in needed})

        source = "clients"
        for level, layer in enumerate(reversed(layers[1:]), start=1):
            source = f"(\n{self._query(layer, source)}{self.target.fence}\n) as step_{level}"
        query = self._query(layers[0], source + joined)
        self._check("bytes", len(query.encode()), self.target.most_bytes)
        return query

    def speak(self, sql: str) -> str:
        """In the target's dialect."""
        return self._rewritten(parse_one(sql))

    def _inlined(self, outputs: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
        """The expressions that are worth a column, each after those it uses, and the outputs."""
        uses = Counter(NAME.findall(" ".join(outputs.values())))
        for sql, name in reversed(self._names.items()):
            uses.update(NAME.findall(sql) if uses[name] else ())
        columns: dict[str, str] = {}
        once: dict[str, str] = {}

        def inlined(sql: str) -> str:
            return NAME.sub(lambda name: once.get(name[0], name[0]), sql)

        for sql, name in self._names.items():
            if uses[name] == 1 and name not in self._inputs:
                once[name] = f"({inlined(sql)})"
            elif uses[name]:
                columns[name] = inlined(sql)
        return columns, {name: inlined(sql) for name, sql in outputs.items()}

    def _query(self, columns: dict[str, str], source: str) -> str:
        self._check("columns in one subquery", len(columns), self.target.most_columns)
        lines = [f"{self.speak(sql)} as {name}" for name, sql in columns.items() if sql != name]
        if carried := [name for name, sql in columns.items() if sql == name]:
            lines.insert(0, ", ".join(carried))
        return "select\n    " + ",\n    ".join(lines) + f"\nfrom {source}"

    def _verbatim(self, sql: str) -> str:
        return self._placeholders.setdefault(sql, f":p{len(self._placeholders)}")

    def _rewritten(self, tree: exp.Expr) -> str:
        target, verbatim = self.target, list(self._placeholders)

        def rewrite(node: exp.Expr) -> exp.Expr:
            if isinstance(node, exp.Placeholder):
                return exp.Var(this=verbatim[int(node.name[1:])])
            if isinstance(node, exp.Anonymous):
                template = target.functions[node.name.removeprefix("uplift_")]
                return exp.Var(this=template.format(*map(self._rewritten, node.expressions)))
            if target.reads_decimals and _needs_type(node):
                return exp.cast(node, "double")
            return node

        rewritten = tree.transform(rewrite)
        return rewritten.sql(target.name, copy=False, unsupported_level=ErrorLevel.RAISE)

    def _check(self, what: str, size: int, limit: float) -> None:
        if size > limit:
            raise Refusal(
                f"As SQL, the model has {size:,} {what}, and {self.target.title} allows {limit:,}. "
                "Train a smaller one: list fewer uplift_features, keep fewer offers in the "
                "history, or set uplift_score_period to one period. Or unset uplift_export_sql, "
                "and load uplift_scores into the warehouse."
            )


def _needs_type(node: exp.Expr) -> bool:
    """A fraction, unless it takes its type from the double that it multiplies or bounds."""
    if not (isinstance(node, exp.Literal) and node.is_number and "e" in node.name):
        return False
    signed = node.parent if isinstance(node.parent, exp.Neg) else node
    return not (isinstance(signed.parent, exp.Mul | exp.LT) and signed.arg_key == "expression")
