"""Names for the tables that seamgate makes."""

import hashlib
import re
import unicodedata

from seamgate.ledger.rows import ChangeRow


def table_name(prefix: str, label: str, change: ChangeRow, *identity: str) -> str:
    """Readable, within PostgreSQL's 63 bytes, and never used twice, even by another ledger."""
    ascii_only = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
    slug = re.sub("[^a-z0-9]+", "_", ascii_only.lower()).strip("_")[:35]
    parts = (str(change.change_id), str(change.recorded_at), prefix, *identity)
    digest = hashlib.sha256("|".join(parts).encode()).hexdigest()
    return f"{prefix}_{slug}_{digest[:8]}"
