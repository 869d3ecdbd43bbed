"""The study, from shards to the warehouse."""
