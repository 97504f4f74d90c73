"""One Spark cluster on this machine, with a classic session and a Connect server. Its executors have no Python."""

import socket
from contextlib import contextmanager

import pytest

HOST = "127.0.0.1"
IS_CONNECT = "SPARK_CONNECT_MODE_ENABLED"
"""PySpark's functions go by this variable, so a test can use only one kind of session."""
_SHORT_LIVED_JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"


def _free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def sessions(folder):
    from pyspark.sql import SparkSession
    from pyspark.sql.connect.session import SparkSession as ConnectSession

    port = _free_port()
    settings = {
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.connect.grpc.binding.address": HOST,
        "spark.connect.grpc.binding.port": port,
        "spark.driver.host": HOST,
        "spark.driver.bindAddress": HOST,
        "spark.driver.memory": "1g",
        "spark.driver.extraJavaOptions": _SHORT_LIVED_JVM,
        "spark.executor.memory": "600m",
        "spark.executor.extraJavaOptions": _SHORT_LIVED_JVM,
        "spark.locality.wait": "0",
        "spark.log.level": "ERROR",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(folder),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", HOST)
        patch.setenv("PYSPARK_PYTHON", "no-python")
        with SparkSession.builder.master("local-cluster[2,1,600]").config(map=settings).getOrCreate() as classic:
            patch.setenv(IS_CONNECT, "1")
            with ConnectSession.builder.remote(f"sc://{HOST}:{port}").create() as connect:
                patch.delenv(IS_CONNECT)
                yield {"classic": classic, "connect": connect}
