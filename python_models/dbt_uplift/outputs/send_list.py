"""A frozen campaign's list to send, as CSV."""

from pathlib import Path
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import CSVWriter

from dbt_uplift.outputs.atomic import replacing
from dbt_uplift.outputs.run import Run

# What a spreadsheet would run. A signed number, such as a phone number, is harmless.
FORMULA = r"^\s*([=@].*|[-+].*[^\d.].*|[\t\r].*)$"


def write_send_list(run: Run, campaign: str) -> Path:
    path = run.output_folder / f"send_{quote(campaign, safe='')}.csv"
    # Compared as hex, the name needs no quoting on either engine.
    chosen = f"where is_sent and hex(campaign) = '{campaign.encode().hex().upper()}'"
    query = run.select("uplift_assignments", "client_id, offer", f"{chosen} order by client_id")
    rows = run.engine.batches(run.engine.query(query))
    with replacing(path) as draft, CSVWriter(draft, rows.schema) as writer:
        for batch in rows:
            writer.write(pa.record_batch(list(map(_as_text, batch.columns)), rows.schema))
    return path


def _as_text(cells: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells, f"(?s){FORMULA}", r"'\0")
