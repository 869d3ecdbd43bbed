-- The shop's own columns of each review that is kept.
SELECT product_id, review_id, cells FROM verdicts JOIN contents USING (file, row_number) WHERE reason IS NULL;
