"""Answer questions about the ledger. Nothing here changes it."""
