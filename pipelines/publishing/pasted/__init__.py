"""The search for reviews that were pasted under several products. It judges again only those that a change reaches."""
