"""`seamgate purge`: drop every copy of some models' rows, but for what is served."""
