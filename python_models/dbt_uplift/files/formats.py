"""The ways in which people write numbers, truth values and dates, and choosing between them."""

from collections.abc import Iterable
from dataclasses import dataclass

from dbt_uplift.files.columns import UnreadableFile

# Only in a column of numbers or dates: among words, NA may well be Namibia.
MISSING = r"""(
    'na', 'n/a', 'nan', 'null', 'none', '-', '.', '?', '\n',
    '#n/a', '#div/0!', '#value!', '#ref!', '#num!', '#name?'
)"""

OFFSET = r":\d\d(\.\d+)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)$"  # at the end of a time
CURRENCY = r"[$€£¥]?[\s\x{a0}]?"
SPACES = r" \x{a0}\x{202f}'’"  # noqa: RUF001


@dataclass(frozen=True)
class Format:
    name: str
    test: str  # SQL in which {} is the value
    conversion: str

    def fits(self, value: str) -> str:
        return f"coalesce({self.test.replace('{}', value)}, false)"

    def cast(self, value: str) -> str:
        """SQL that fails on a value that does not fit. A plain cast does that unasked."""
        converted = self.conversion.replace("{}", value)
        if self is PLAIN:
            return converted
        return (
            f"case when {value} is null then null when {self.fits(value)} then {converted} "
            f"else error('not {self.name}') end"
        )


def _number(name: str, decimal: str, thousands: str) -> Format:
    """Digits in groups, perhaps with a currency sign, a per cent sign, or brackets for a minus."""
    whole = rf"(0|[1-9]\d*|[1-9]\d{{0,2}}([{thousands}{SPACES}]\d{{3}})+)"
    digits = rf"({whole}(\{decimal}\d*)?|\{decimal}\d+)([eE][-+]?\d+)?"
    amount = rf"{CURRENCY}-?{digits}[\s\x{{a0}}]?[%$€£¥]?"
    pattern = rf"[-+\x{{2212}}]?{amount}|\({amount}\)|{amount}-|[-+]?(?i:inf|infinity)"
    signed = r"regexp_replace(replace({}, chr(8722), '-'), '^\((.*)\)$|^(.*)-$', '-\1\2')"
    bare = rf"regexp_replace({signed}, '[^-+0-9a-zA-Z\{decimal}]', '', 'g')"
    return Format(
        name,
        "regexp_full_match({}, '" + pattern.replace("'", "''") + "')",
        f"replace({bare}, ',', '.')::double / if({{}} like '%\\%' escape '\\', 100, 1)",
    )


def _date(name: str, days: Iterable[str]) -> Format:
    times = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
    parsed = f"try_strptime({{}}, {[day + time for day in days for time in times]})"
    return Format(name, f"year({parsed}) > 1000", parsed)


def _numeric_days(first: str, second: str) -> list[str]:
    return [mark.join([first, second, year]) for year in ("%y", "%Y") for mark in "/.-"]


# A leading zero marks a code, such as a postcode.
PLAIN = Format(
    "a number",
    r"try_cast({} as double) is not null and not regexp_matches({}, '^0\d|_')",
    "{}::double",
)
POINT = _number("a number with a decimal point", ".", ",")
COMMA = _number("a number with a decimal comma", ",", ".")
TRUTH = Format("true or false", "lower({}) in ('true', 'false')", "{}::boolean")
# Time zones are slow, so the usual forms go without. DuckDB takes no space before an offset,
# and version 1.5 needs seconds there.
INSTANT = r"""if(
    strlen({}) = 10 or {} like '____-__-_____:__:__',
    try_cast({} as timestamp),
    try_cast(
        regexp_replace(
            regexp_replace({}, ' ([-+][\d:]+)$', '\1'), '([T ]\d\d:\d\d)([-+Z]| UTC)', '\1:00\2'
        ) as timestamptz
    )::timestamp
)"""
ISO_DATE = Format(
    "a date",
    rf"regexp_matches({{}}, '^\d{{4}}[-/]') and {INSTANT} is not null",
    INSTANT,
)
WORDED_DATE = _date(
    "a date in words",
    [day for month in ("%b", "%B") for day in (f"%d {month} %Y", f"{month} %d, %Y")]
    + ["%d-%b-%y", "%d-%b-%Y", "%Y-%m-%d", "%Y/%m/%d"],  # the last two for AM and PM
)
DAY_FIRST = _date("a date with the day first", _numeric_days("%d", "%m"))
MONTH_FIRST = _date("a date with the month first", _numeric_days("%m", "%d"))

FORMATS = [PLAIN, POINT, COMMA, TRUTH, ISO_DATE, WORDED_DATE, DAY_FIRST, MONTH_FIRST]
RIVALS = [
    (POINT, COMMA, "Save numbers with no thousands separator, and with a comma between fields."),
    (DAY_FIRST, MONTH_FIRST, "Save dates as 2026-01-31."),
]


@dataclass(frozen=True)
class Evidence:
    """What a column's values allow."""

    fitting: list[Format]
    example: str = ""  # one with a point or comma in it, if there is any


def choose_format(
    name: str, column: Evidence, all_columns: Iterable[Evidence], delimiter: str
) -> Format | None:
    """The column's format, or None for text. 1.234 and 01/02/2026 follow the other columns."""
    fitting = column.fitting
    is_whole = not {".", ","} & set(column.example)
    if PLAIN in fitting and (is_whole or delimiter == ","):
        return PLAIN
    for first, second, remedy in RIVALS:
        if first in fitting and second in fitting and not (is_whole and first is POINT):
            shown = {
                first if first in other.fitting else second
                for other in all_columns
                if (first in other.fitting) != (second in other.fitting)
            }
            if len(shown) != 1:
                raise UnreadableFile(
                    f'is ambiguous: "{column.example}" in the column "{name}" could be '
                    f"{first.name} or {second.name}. {remedy}"
                )
            return shown.pop()
    return fitting[0] if fitting else None
