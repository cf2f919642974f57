"""JAX. Only `framework` may be imported before the program has imported that."""
