"""The address of a table or view."""

from typing import NamedTuple


class Relation(NamedTuple):
    """On Snowflake, a part that would be folded to upper case and must not be has its quotes."""

    database: str
    """Empty on Spark."""
    schema: str
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"

    def folded(self) -> "Relation":
        return Relation(self.database.lower(), self.schema.lower(), self.name.lower())

    @property
    def key(self) -> str:
        """What the journal knows it by."""
        return ".".join(self).lower().replace('"', "")
