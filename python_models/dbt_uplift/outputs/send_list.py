"""A frozen campaign's list to send, as CSV."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import CSVWriter

from dbt_uplift.outputs.atomic import replacing
from dbt_uplift.outputs.run import Run

# A cell that starts as a formula, and could call a function or reach outside the sheet. Any other,
# such as a phone number, must stay as it is, or the mail tool would not know it.
DANGEROUS = r"(?s)^\s*[-+=@].*(\pL[\pL\d_.]*\s*\(|[|!\[]|://|\\\\)"


def write_send_list(run: Run, path: Path) -> int:
    """Returns how many cells were guarded with a leading apostrophe."""
    rows = run.engine.batches(
        run.table("uplift_send_list").select("client_id", "offer").sort("client_id")
    )
    schema = pa.schema({"client_id": pa.string(), "offer": pa.string()})
    guarded = 0
    with replacing(path) as draft, CSVWriter(draft, schema) as writer:
        for batch in rows:
            columns = []
            for cells in batch.cast(schema).columns:
                is_dangerous = pc.match_substring_regex(cells, DANGEROUS)
                guarded += is_dangerous.true_count
                quoted = pc.binary_join_element_wise("'", cells, "")
                columns.append(pc.if_else(is_dangerous, quoted, cells))
            writer.write(pa.record_batch(columns, schema))
    return guarded
