-- Scratch tables for one reading of the sources.

-- What is tokenized, and so what a text's key is made from.
CREATE MACRO document(title, text) AS concat_ws(chr(10), title, text);

-- Every row of every review file.
CREATE TABLE parsed_rows (
    file INTEGER,              -- the file's place in name order
    row_number BIGINT,         -- the row's place in its file
    problem VARCHAR,           -- why it is no review at all
    row_hash UHUGEINT,         -- over every source column
    product_id VARCHAR,
    review_id VARCHAR,         -- as written
    title VARCHAR,
    text VARCHAR,
    bare_rating DOUBLE,        -- on the file's scale
    stated_rating DOUBLE,      -- out of 5
    posted_at TIMESTAMP,       -- if it can be read only one way
    day_first_at TIMESTAMP,    -- else its two readings
    month_first_at TIMESTAMP,
    votes BIGINT,
    down_votes BIGINT,
    label TINYINT,             -- only where the source has its own
    own_split VARCHAR,         -- likewise
    is_published BOOLEAN,
    photos VARCHAR[],
    category VARCHAR,
    product_title VARCHAR,
    unfit VARCHAR,             -- why a readable row cannot be ranked
    cells STRUCT(              -- as written, for warnings and derived ids
        rating VARCHAR, posted_at VARCHAR, votes VARCHAR, down_votes VARCHAR, label VARCHAR, split VARCHAR,
        published VARCHAR, photos VARCHAR
    )
);

-- Every row of every products file.
CREATE TABLE product_rows (
    file INTEGER,
    row_number BIGINT,
    problem VARCHAR,
    product_id VARCHAR,
    title VARCHAR,
    text VARCHAR,              -- the description
    photos VARCHAR[],
    category VARCHAR
);

-- How each file writes its dates and ratings.
CREATE TABLE conventions (file INTEGER, day_first BOOLEAN, rating_scale INTEGER);

-- Each product's bucket and split.
CREATE TABLE placement (product_id VARCHAR, bucket INTEGER, split VARCHAR);

CREATE VIEW review_rows AS
WITH settled AS (
    SELECT
        * REPLACE (coalesce(posted_at, CASE WHEN day_first THEN day_first_at ELSE month_first_at END) AS posted_at),
        coalesce(stated_rating, bare_rating * 5 / rating_scale) AS any_rating
    FROM parsed_rows
    JOIN conventions USING (file)
)
SELECT
    -- A derived id must be the same tomorrow: no votes, no row number, and photos only if there is nothing else.
    * REPLACE (coalesce(
        review_id,
        left(md5(json_array(
            product_id, title, text, epoch_us(posted_at), CASE WHEN coalesce(title, text) IS NULL THEN cells.photos END
        )::VARCHAR), 16)
    ) AS review_id),
    CASE WHEN any_rating > 0 AND any_rating <= 5 THEN any_rating END AS rating
FROM settled;
