"""The public functions: one module for each, named after it. They print nothing, and never exit."""
