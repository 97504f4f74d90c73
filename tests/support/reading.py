"""The cells that the readers hand on, before anything is made of them."""

from types import SimpleNamespace

from tarazu.read import Reader
from tarazu.read.request import ReadRequest, Source


def read(source, *wanted, **request):
    """The wanted columns, or all of them, as rows."""

    def take(inputs):
        (table,) = inputs.tables
        places = [table.locate(name, "pred") for name in wanted] or range(len(table.columns))
        rows = table.scan({f"c{at}": place for at, place in enumerate(places)}).collect().rows()
        return SimpleNamespace(rows=rows, columns=table.columns, notes=table.notes, commas=table.has_decimal_commas)

    with Reader(Source((source,)), ReadRequest(wanted, **request)) as reader:
        return reader.read(take)
