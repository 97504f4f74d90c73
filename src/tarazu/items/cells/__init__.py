"""What the cells mean: labels, numbers, texts, lists and groups."""
