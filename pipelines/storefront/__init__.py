"""The published pages as the shop sees them: one page, our pages beside its own sort, and the test of the two."""
