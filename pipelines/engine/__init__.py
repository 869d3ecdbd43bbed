"""Running work items as a Beam pipeline."""
