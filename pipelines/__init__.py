"""Sources, Beam stages, shards and the warehouse. No orchestration."""
