"""Rows on Spark, classic or Connect. Every sum is Spark SQL, so the executors need neither tarazu nor Python."""

from tarazu.summarize.spark.frames import SparkRows

__all__ = ["SparkRows"]
