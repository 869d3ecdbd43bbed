-- Adds those of some of the catalogue's reviews that the table lacks, or holds otherwise.
CREATE OR REPLACE TEMPORARY TABLE hashed AS
SELECT *, review_hash(review) AS row_hash
FROM (
    SELECT
        product_id, review_id, rating, posted_at, votes, down_votes, label, split, language, verified, reply, incentivized,
        coalesce(shown_title, incoming.title) AS title,
        coalesce(shown_text, incoming.text) AS text,
        CASE WHEN shown_title IS NOT NULL THEN incoming.title END AS content_title,
        CASE WHEN shown_text IS NOT NULL THEN incoming.text END AS content_text
    FROM incoming
) AS review;

INSERT INTO wanted_reviews SELECT row_hash FROM hashed;

-- A changed review goes before it comes back, since a user may have given the table a unique index.
DELETE FROM reviews
WHERE rowid IN (
    SELECT place FROM former_reviews JOIN hashed USING (product_id, review_id) WHERE former_reviews.row_hash <> hashed.row_hash
);

INSERT INTO reviews BY NAME
SELECT * EXCLUDE (row_hash) FROM hashed ANTI JOIN former_reviews USING (row_hash) ORDER BY product_id, review_id;
