"""`seamgate compare-rules`: the published rules and the declared ones, on today's input."""
