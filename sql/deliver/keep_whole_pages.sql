-- Keeps every place of the pages. All that a page shows is taken from these, so no other review can reach it.
CREATE TEMPORARY TABLE whole_pages AS FROM chosen;
