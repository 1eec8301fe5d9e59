"""The ledger: append-only tables beside the target's schema. docs/ledger.md has the format."""
