"""The Prefect tasks that flows are made of."""
