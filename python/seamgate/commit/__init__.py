"""Make a change whole, or not at all."""
