"""Names for the tables that seamgate makes."""

import hashlib
import re
import unicodedata


def table_name(prefix: str, label: str, change_id: int, *identity: str) -> str:
    """Readable, within PostgreSQL's 63 bytes, and never used twice."""
    ascii_only = unicodedata.normalize("NFKD", label).encode("ascii", "ignore").decode()
    slug = re.sub("[^a-z0-9]+", "_", ascii_only.lower()).strip("_")[:35]
    digest = hashlib.sha256("|".join((str(change_id), prefix, *identity)).encode()).hexdigest()
    return f"{prefix}_{slug}_{digest[:8]}"
