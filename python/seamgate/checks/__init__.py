"""Each check's stored result in words: one module per seamgate test, named after it."""
