"""`seamgate diff`: how two sets of a model's rows differ. The warehouse compares them."""
