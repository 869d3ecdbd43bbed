-- Parses each distinct count once, and joins all that was parsed to its rows.
CREATE TABLE counts AS
SELECT cell, votes_of(cell) AS votes, total_votes_of(cell) AS total
FROM (SELECT DISTINCT unnest([votes_cell, down_votes_cell, total_votes_cell, label_cell]) AS cell FROM read_rows);

CREATE VIEW parsed_rows AS
SELECT
    read_rows.*,
    coalesce(machine_time, meanings.moment) AS posted_at,
    corrected_time,
    day_first_at,
    month_first_at,
    bare_rating,
    stated_rating,
    up.votes,
    coalesce(
        down.votes,
        CASE WHEN coalesce(total.votes, up.total) >= up.votes THEN coalesce(total.votes, up.total) - up.votes END
    ) AS down_votes,
    CASE WHEN labels.votes <= 4 THEN labels.votes END AS label,
    split_of(split_cell) AS own_split,
    coalesce(withheld, CASE WHEN is_empty THEN 'no text, title or photo' END) AS unfit
FROM read_rows
LEFT JOIN meanings
    ON meanings.ledger_bucket = read_rows.ledger_bucket
    AND meanings.time_cell IS NOT DISTINCT FROM read_rows.time_cell
    AND meanings.rating_cell IS NOT DISTINCT FROM read_rows.rating_cell
LEFT JOIN corrections USING (zoned_cell)
LEFT JOIN counts AS up ON up.cell = votes_cell
LEFT JOIN counts AS down ON down.cell = down_votes_cell
LEFT JOIN counts AS total ON total.cell = total_votes_cell
LEFT JOIN counts AS labels ON labels.cell = label_cell;

-- With each file's conventions applied.
CREATE VIEW review_rows AS
WITH settled AS (
    SELECT
        * REPLACE (coalesce(posted_at, CASE WHEN day_first THEN day_first_at ELSE month_first_at END) AS posted_at),
        coalesce(
            stated_rating,
            bare_rating * 5 / rating_scale,
            CASE WHEN rating_scale = 1 AND is_zero(rating_cell) THEN 1 END  -- a thumb down
        ) AS any_rating
    FROM parsed_rows
    JOIN conventions USING (file)
)
SELECT
    -- A derived id must be the same tomorrow: no votes, no row number, and photos only if there is nothing else.
    * REPLACE (
        coalesce(
            review_id,
            left(md5(json_array(
                product_id,
                coalesce(written_title, shown_title, title),
                coalesce(written_text, shown_text, text),
                epoch_us(posted_at),
                CASE WHEN coalesce(written_title, written_text, title, text) IS NULL THEN photos_cell END
            )::VARCHAR), 16)
        ) AS review_id,
        coalesce(corrected_time, posted_at) AS posted_at
    ),
    review_id IS NULL AS is_derived,
    CASE WHEN any_rating > 0 AND any_rating <= 5 THEN any_rating END AS rating
FROM settled;
