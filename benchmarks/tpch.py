"""TPC-H's orders and customers, ten to one, cut down to their keys. Needs tpchgen-cli."""

import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb

from benchmarks.measure import CACHE
from harness.project import Project

ORDERS_PER_SCALE_FACTOR = 1_500_000
COLUMNS = {
    "orders": "o_orderkey as order_id, o_custkey as customer_id",
    "customer": "c_custkey as customer_id",
}


def generated(table: str, orders: int) -> Path:
    """A Parquet file of the table's keys, which is made once for each size."""
    kept = CACHE / "tpch" / f"{table}-{orders}.parquet"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            # Half a row over, as the generator rounds its row counts down.
            scale_factor = (orders + 0.5) / ORDERS_PER_SCALE_FACTOR
            program = Path(sys.executable).with_name("tpchgen-cli")
            options = ["-s", str(scale_factor), "-T", table, "-o", folder, "-c", "UNCOMPRESSED"]
            subprocess.run([program, "parquet", "--quiet", *options], check=True)
            whole = duckdb.read_parquet(f"{folder}/{table}.parquet")
            whole.project(COLUMNS[table]).write_parquet(f"{folder}/keys.parquet")
            Path(folder, "keys.parquet").rename(kept)
    return kept


def load(project: Project, orders: int) -> None:
    """Create `orders` and `customer` in the raw schema of DuckDB or PostgreSQL."""
    for table in COLUMNS:
        file, relation = str(generated(table, orders)), f"{project.warehouse.raw}.{table}"
        with closing(project.warehouse.connect()) as link, tempfile.NamedTemporaryFile() as csv:
            if project.warehouse.name == "duckdb":
                link.execute(f"create table {relation} as from read_parquet(?)", [file])
                continue
            rows, cursor = duckdb.read_parquet(file), link.cursor()
            rows.write_csv(csv.name, header=False, use_tmp_file=False)
            cursor.execute(f"create table {relation} ({' bigint, '.join(rows.columns)} bigint)")
            cursor.copy_expert(f"copy {relation} from stdin (format csv)", csv)
            cursor.execute(f"vacuum analyze {relation}")
