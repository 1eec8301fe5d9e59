"""`seamgate report`: all that the page shows, from the ledger."""
