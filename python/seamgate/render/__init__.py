"""Show verdicts and the ledger to people."""
