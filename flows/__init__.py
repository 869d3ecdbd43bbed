"""Prefect flows, the settings file and the command line."""
