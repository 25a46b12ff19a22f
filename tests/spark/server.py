"""A Spark Connect server on loopback, with two executors in processes of their own."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

START_SECONDS = 180
# On small tables, compiling and planning cost far more than they save.
BRIEF_JOBS = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=400m -XX:+UseSerialGC"
FOR_SMALL_TABLES = {
    "spark.driver.extraJavaOptions": BRIEF_JOBS,
    "spark.executor.extraJavaOptions": BRIEF_JOBS,
    "spark.sql.codegen.wholeStage": "false",
}


@contextmanager
def spark_server(folder, **settings):
    home, port = Path(pyspark.__file__).parent, _free_port()
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.executor.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": folder / "warehouse",
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.session.timeZone": "UTC",
    } | settings
    command = [home / "bin/spark-submit", "--master", "local-cluster[2,1,2048]"]
    command += [f"--conf={name}={value}" for name, value in settings.items()]
    command += [
        "--class",
        "org.apache.spark.sql.connect.service.SparkConnectServer",
        "spark-internal",
    ]
    environment = os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
    }
    remote = f"sc://127.0.0.1:{port}"
    log = folder / "server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        _wait_for(port, process, log)
        # A session that outlived its server would keep this process waiting for it at exit.
        with SparkSession.builder.remote(remote).getOrCreate():
            yield remote
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_for(port, process, log):
    for _ in range(START_SECONDS):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        if process.poll() is not None:
            break
        time.sleep(1)
    raise RuntimeError(f"Spark did not start:\n{log.read_text()[-3000:]}")
