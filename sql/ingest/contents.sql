-- What the catalogue may need of the rows that were read, besides what their ledger keeps.
SELECT
    ledger_bucket, file, row_number, title, text, shown_title, shown_text, rating, posted_at, votes, down_votes, label,
    category, language, verified, incentivized, personal_data, reviewer, review_rows.own_cells, photos, reply, cells
FROM review_rows
LEFT JOIN own_cells USING (file, row_number)
-- Of the withheld rows, only a reply can be shown.
WHERE problem IS NULL AND (unfit IS NULL OR reply_to IS NOT NULL);
