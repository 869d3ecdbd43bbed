"""The user's choices: presets, premise.toml, --set, and the plans of compare and study."""
