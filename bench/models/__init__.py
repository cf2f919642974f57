"""The scoreboard of the sizes that models have."""
