"""Open one of dbt's JSON artifacts, and refuse one that is not whole."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seamgate.errors import NoUsableRun


@contextmanager
def open_artifact(path: Path, schema: str) -> Iterator[dict[str, Any]]:
    """Yield the document. A key that the caller misses means that the file is corrupt."""
    try:
        document = json.loads(path.read_bytes())
        found = "/".join(document["metadata"]["dbt_schema_version"].split("/")[-2:])
        if found != f"{schema}.json":
            raise NoUsableRun(f"{path} has the format {found}; this seamgate reads {schema}.json.")
        yield document
    except FileNotFoundError:
        raise NoUsableRun(
            f"There is no {path}. Run `dbt build` first, or pass its --target-path. "
            "Where dbt leaves no artifacts, use `seamgate promote --from-ledger`."
        ) from None
    except OSError as error:
        raise NoUsableRun(f"Could not read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise NoUsableRun(f"{path} is corrupt ({fault}). Run dbt again.") from None
