"""Numbers and labels, as people read them."""

import math
from dataclasses import dataclass, replace

from dbt_uplift.outputs.run import Run
from dbt_uplift.report.rows import Row

MINUS = "\N{MINUS SIGN}"
MISSING = "n/a"


def number(value: float | None, signed: bool = False, decimals: int | None = None) -> str:
    if value is None:
        return MISSING
    if abs(value) < 5e-7:
        return "0"
    if decimals is None:
        decimals = _decimals(value)
    return f"{value:{'+' if signed else ''}z,.{decimals}f}".replace("-", MINUS)


def _decimals(value: float) -> int:
    """Enough for three significant digits, or for two below 1."""
    power = math.floor(math.log10(max(abs(value), 1e-5)))
    return max(2 - power, 0) if power >= 0 else 1 - power


def count(value: float | None) -> str:
    return number(value, decimals=0)


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'' if value == 1 else 's'}"


def percent(share: float | None) -> str:
    if share is None:
        return MISSING
    # Rounding must not turn "a few" into none, or "nearly all" into all.
    margin = min(share, 1 - share)
    if 1e-9 < margin < 0.001:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 1e-9 < margin < 0.01 else f"{share:.0%}"


def label(text: str | None, width: int = 60) -> str:
    """A user's text on one line of bounded length."""
    line = "".join(c if c.isprintable() else " " for c in (MISSING if text is None else text))
    return line if len(line) <= width else f"{line[: width - 15]}...{line[-12:]}"


def side_of_zero(low: float | None, high: float | None) -> int:
    """1 or -1 where an interval clears zero, else 0."""
    return 0 if low is None or high is None else (low > 0) - (high < 0)


@dataclass(frozen=True)
class Unit:
    """How one target's figures are named and scaled."""

    name: str
    gain: str  # of a total
    per_client: str
    scale: int = 1  # of a figure per client
    suffix: str = ""

    def over(self, clients: int) -> Unit:
        """Shows a figure per client as the total for so many."""
        return replace(self, scale=clients, suffix="")

    def effect(self, value: float | None, signed: bool = True) -> str:
        return MISSING if value is None else number(value * self.scale, signed) + self.suffix

    def interval(self, low: float | None, high: float | None) -> str:
        if low is None or high is None:
            return "no interval"
        ends = [low * self.scale, high * self.scale]
        decimals = _decimals(max(map(abs, ends)))
        return " to ".join(number(end, decimals=decimals) for end in ends)


TOTAL = Unit("total", "total", "total")


def units_of(run: Run) -> dict[str, Unit]:
    harms = {name: _harm_unit(name) for name in run.harms}
    return _units(run.outcome, run.is_conversion, run.lowers_outcome) | harms


def readout_unit(run: Run, row: Row) -> Unit:
    terms = run.terms.get(row["campaign"]) or next(
        each for each in run.terms.values() if each.is_in_programme
    )
    units = _units(terms.outcome, terms.is_conversion, terms.sign < 0)
    return units.get(row["target"]) or _harm_unit(row["target"])


def _harm_unit(harm: str) -> Unit:
    name = label(harm, 40)
    return Unit(f"{name} (a harm)", f"extra {name}", f"{name} per 100 clients", 100, " per 100")


def _units(outcome: str, is_conversion: bool, is_lowered: bool) -> dict[str, Unit]:
    name = label(outcome, 40)
    gain = "extra conversions" if is_conversion else f"extra {name}"
    if is_lowered:  # an effect is then positive where there is less of the outcome
        name, gain = f"{name} avoided", f"avoided {name}"
    return {
        "profit": Unit("profit", "extra profit", "profit per client"),
        "outcome": Unit(name, gain, "percentage points", 100, " pts")
        if is_conversion
        else Unit(name, gain, f"{name} per client"),
    }


def aim_of(run: Run) -> str:
    return f"{'lower' if run.lowers_outcome else 'raise'} “{label(run.outcome)}”"
