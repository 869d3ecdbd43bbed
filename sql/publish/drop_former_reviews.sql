-- Removes the reviews that have changed or left the sources, and leaves in wanted_reviews those that are lacking.
-- A changed review goes before it comes back, since a user may have given the table a unique index.
-- A rowid holds only within a transaction. Asking by it reads no other review's text.
BEGIN;

CREATE TEMPORARY TABLE former_reviews AS
SELECT rowid AS place, review_hash(reviews) AS row_hash
FROM reviews
WHERE rowid IN (SELECT reviews.rowid FROM reviews SEMI JOIN changed_products USING (product_id));

DELETE FROM reviews WHERE rowid IN (SELECT place FROM former_reviews ANTI JOIN wanted_reviews USING (row_hash));
DELETE FROM wanted_reviews WHERE row_hash IN (SELECT row_hash FROM former_reviews);
DROP TABLE former_reviews;

COMMIT;
