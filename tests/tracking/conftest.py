import pytest

from tests.tracking.table_top import TableTop


@pytest.fixture
def table():
    table = TableTop()
    table.play("AS 2S 3S")
    return table
