"""From a list to a library: the generator, the compilers and the cache."""
