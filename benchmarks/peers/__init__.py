"""Other tools. They run in an environment of their own, as causalml's needs clash with dbt's."""

import os
import pickle
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import Memory

from benchmarks.simulation import Scenario

ROOT = Path(__file__).parents[2]
PYTHON = os.environ.get("UPLIFT_PEER_PYTHON", ROOT / ".venv" / "peers" / "bin" / "python")

DEFAULT = [*(f"causalml_{name}" for name in "stxr"), "econml_forest", "econml_linear"]
TUNED = [f"causalml_{name}_tuned" for name in "stxr"]
FORESTS = ["bcf", "grf"] if shutil.which("Rscript") else ["bcf"]  # for one offer only


@Memory(ROOT / "target" / "benchmarks", verbose=0).cache  # they are deterministic, and slow
def estimates(peers: list[str], scenario: Scenario, target: str) -> dict[str, np.ndarray]:
    """Each peer's effects on `outcome` or `profit` for the clients, (clients, offers)."""
    with TemporaryDirectory() as folder:
        job = Path(folder) / "job.pickle"
        job.write_bytes(pickle.dumps((peers, scenario, target)))
        subprocess.run([PYTHON, "-m", "benchmarks.peers.learners", job], cwd=ROOT, check=True)
        return pickle.loads(job.read_bytes())
