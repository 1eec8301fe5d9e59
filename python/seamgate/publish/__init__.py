"""Carry verdicts out, and make the other changes: rollback, override, reset."""
