-- The kept reviews and their products, in an order that does not depend on the order of the sources' rows.

-- A source's own split replaces ours, and like ours holds for a whole product.
UPDATE placement
SET split = own.split
FROM (SELECT product_id, min(own_split) AS split FROM parsed_rows WHERE own_split IS NOT NULL GROUP BY product_id) AS own
WHERE placement.product_id = own.product_id;

CREATE VIEW kept AS
SELECT review_rows.* REPLACE (verdicts.review_id AS review_id, placement.group_id AS group_id), placement.bucket, placement.split
FROM review_rows
JOIN verdicts USING (file, row_number)
JOIN placement ON placement.product_id = verdicts.product_id
WHERE verdicts.reason IS NULL;

-- One review often stands under several variants of a product. Short texts are equal by chance.
CREATE TABLE training_texts AS
SELECT DISTINCT md5_number(text) AS text_hash FROM kept WHERE split = 'train' AND length(text) >= 64;

CREATE TABLE reviews AS
SELECT
    bucket,
    product_id,
    review_id,
    title,
    text,
    rating,
    posted_at,
    votes,
    down_votes,
    label,
    CASE WHEN split = 'train' OR text_hash IS NULL OR own_split IS NOT NULL THEN split END AS split,
    photos,
    category,
    unhex(left(sha256(document(title, text)), 32)) AS text_key,
    length(document(title, text)) AS length,
    group_id,
    language,
    verified,
    reply
FROM kept
LEFT JOIN training_texts ON text_hash = md5_number(text)
ORDER BY bucket, product_id, review_id;

CREATE TABLE products AS
WITH described AS (
    FROM product_rows
    WHERE problem IS NULL
    QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY file DESC, row_number DESC) = 1
),
reviewed AS (
    SELECT product_id, min(product_title) AS title, min(category) AS category FROM kept GROUP BY product_id
),
named AS (
    SELECT
        bucket,
        product_id,
        coalesce(described.title, reviewed.title) AS title,
        text,
        coalesce(photos, []) AS photos,
        coalesce(described.category, reviewed.category) AS category,
        placement.group_id
    FROM placement
    LEFT JOIN described USING (product_id)
    LEFT JOIN reviewed USING (product_id)
)
SELECT *, unhex(left(sha256(document(title, text)), 32)) AS text_key, length(document(title, text)) AS length
FROM named
ORDER BY bucket, product_id;
