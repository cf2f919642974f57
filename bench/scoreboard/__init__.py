"""Every GPU benchmark, beside every peer that can express it. `./run score` runs it."""
