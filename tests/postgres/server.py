"""A PostgreSQL of the tests' own, on loopback, which asks for a password."""

import io
import os
import secrets
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psycopg
import pyarrow as pa
from psycopg.sql import Identifier
from pyarrow import csv

TYPES = {
    "int": "bigint",
    "double": "float8",
    "float": "real",
    "bool": "boolean",
    "date": "date",
    "timestamp[us]": "timestamp",
    "timestamp": "timestamptz",
    "": "text",
}


class Server:
    def __init__(self, folder):
        self.folder, self.password = folder, secrets.token_hex(8)
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.address = f"host=127.0.0.1 port={self.port} dbname=postgres user=uplift"

    def run(self, program, *arguments):
        # Debian keeps the server's programs off the PATH, and they refuse to run as root.
        folders = [*map(str, Path("/usr/lib/postgresql").glob("*/bin")), os.environ["PATH"]]
        path = shutil.which(program, path=os.pathsep.join(folders))
        assert path, "Install PostgreSQL's server: Debian's or conda-forge's postgresql."
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(self.folder, user)
        command = [path, "--pgdata", "data", *arguments]
        subprocess.run(command, cwd=self.folder, user=user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync=off"
        self.run("pg_ctl", "start", "--wait", "--log", "log", "--options", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--wait", "--mode", "fast")

    def connect(self):
        return psycopg.connect(self.address, password=self.password, autocommit=True)

    def execute(self, sql):
        with self.connect() as connection:
            connection.execute(sql)

    def frame(self, sql):
        with self.connect() as connection:
            connection.execute("set jit = off")
            rows = connection.execute(sql)
            return pd.DataFrame(rows.fetchall(), columns=[each.name for each in rows.description])

    def load(self, name, rows):
        if isinstance(rows, pd.DataFrame):
            rows = pa.Table.from_pandas(rows, preserve_index=False)
        columns = ", ".join(
            f"{Identifier(field.name).as_string()} "
            + next(kind for start, kind in TYPES.items() if str(field.type).startswith(start))
            for field in rows.schema
        )
        csv.write_csv(rows, text := io.BytesIO(), csv.WriteOptions(include_header=False))
        with self.connect() as connection:
            connection.execute(f"drop table if exists {name}; create table {name} ({columns})")
            with connection.cursor().copy(f"copy {name} from stdin csv") as copy:
                copy.write(text.getvalue())


@contextmanager
def postgres_server():
    with TemporaryDirectory() as folder:
        server = Server(Path(folder))
        (server.folder / "password").write_text(server.password)
        (server.folder / "password").chmod(0o644)
        options = ["--username=uplift", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
        server.run("initdb", *options, "--encoding=UTF8", "--locale=C")
        server.start()
        try:
            yield server
        finally:
            server.stop()
