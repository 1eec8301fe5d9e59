"""The verdict: a pure function of the manifest, the ledger's history and the candidates.

Nothing here imports dbt, SQL or terminal code. `judge.judge` is the way in.
"""
