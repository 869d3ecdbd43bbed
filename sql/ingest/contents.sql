-- What the catalogue may need of the rows that were read, besides what their ledger keeps.
SELECT
    ledger_bucket, file, row_number, title, text, shown_title, shown_text, rating, posted_at, votes, down_votes, label,
    category, language, verified, incentivized, personal_data, reviewer, review_rows.own_cells, photos, reply, cells
FROM review_rows
LEFT JOIN own_cells USING (file, row_number)
WHERE problem IS NULL;
