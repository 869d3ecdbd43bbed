-- The touched products and their reviews as the catalogue is to hold them, and their rows of the index.

-- A source's own split replaces ours, and like ours holds for a whole product.
UPDATE placement
SET split = own.split
FROM (SELECT product_id, min(own_split) AS split FROM listed WHERE own_split IS NOT NULL GROUP BY product_id) AS own
WHERE placement.product_id = own.product_id;

CREATE TABLE wanted AS
SELECT
    kept.* REPLACE (placement.group_id AS group_id),
    bucket,
    CASE WHEN split = 'train' OR training_texts.text_hash IS NULL OR own_split IS NOT NULL THEN split END AS split,
    row_number() OVER (PARTITION BY product_id ORDER BY review_id) - 1 AS place
FROM kept
JOIN placement USING (product_id)
LEFT JOIN (SELECT DISTINCT text_hash FROM training_texts) AS training_texts ON training_texts.text_hash = kept.text_hash;

CREATE TABLE products AS
WITH reviewed AS (
    SELECT
        product_id,
        min(product_title) AS title,
        min(category) AS category,
        count(*) AS reviews,
        sum(md5_number_lower(concat_ws(' ', hex(digest), coalesce(split, ''), review_id)))::VARCHAR AS reviews_digest,
        max(posted_at) AS last_posted_at,
        count_if(is_derived OR is_renamed) AS derived_ids,
        count(coalesce(if_a_float(product_id), if_a_float(review_id))) AS rounded_ids,
        min(coalesce(if_a_float(product_id), if_a_float(review_id))) AS rounded_id,
        sum(photos) AS review_photos,
        sum(photo_urls) AS review_photo_urls
    FROM wanted
    GROUP BY product_id
)
SELECT
    bucket,
    touched.ledger_bucket,
    product_id,
    coalesce(described.title, reviewed.title) AS title,
    text,
    coalesce(photos, []) AS photos,
    coalesce(described.category, reviewed.category) AS category,
    placement.group_id,
    described_digest,
    reviewed.* EXCLUDE (product_id, title, category)
FROM placement
JOIN touched USING (product_id)
LEFT JOIN described USING (product_id)
LEFT JOIN reviewed USING (product_id);

CREATE TABLE product_index AS
WITH hashed AS (SELECT *, md5(json_array(bucket, title, text, photos, category, group_id)::VARCHAR) AS own_digest FROM products)
SELECT
    hashed.* EXCLUDE (title, text, photos, category, reviews_digest) REPLACE (coalesce(reviews, 0) AS reviews),
    md5(json_array(product_id, title, text, photos, category, group_id, reviews_digest)::VARCHAR) AS digest,
    len([photo FOR photo IN photos IF regexp_matches(photo, $url)]) AS own_photo_urls
FROM hashed;
