"""Top-k, sampling, medians and sorting, beside PyTorch, CUB and FlashInfer."""
