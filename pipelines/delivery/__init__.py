"""Takes the published pages to the shop: as an export, a table in its database, or files."""
