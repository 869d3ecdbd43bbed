-- Keeps every place of the pages. All that a page shows is taken from these, so no other review can reach it.
-- A ranking from before format 12 has no excerpts, so its reviews' openings stand in.
CREATE TEMPORARY TABLE whole_pages AS
SELECT * REPLACE (if(EXISTS (FROM stored_excerpts), excerpt, if(length(text) > $most, left(text, $most - 1) || '…', text)) AS excerpt)
FROM chosen;
