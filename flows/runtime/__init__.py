"""Running under Prefect: the run, its summary, retries, alerts, work pools and the server."""
