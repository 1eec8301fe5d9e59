"""Turn verdicts into a change: freeze, serve, quarantine, expire."""
