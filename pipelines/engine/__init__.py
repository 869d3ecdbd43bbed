"""Runs work items: large work as a Beam pipeline, and small work on threads. `Engine.run` chooses."""
