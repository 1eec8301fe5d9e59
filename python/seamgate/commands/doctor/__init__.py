"""`seamgate doctor`: try, in the user's own warehouse, all that seamgate relies on."""
