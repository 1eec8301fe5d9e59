"""`seamgate report`: the ledger as one HTML file that needs nothing else."""
