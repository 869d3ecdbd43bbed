-- Removes the reviews that left the sources or changed, and adds the new and the changed.
DELETE FROM reviews
USING (FROM stored_reviews ANTI JOIN wanted_reviews USING (row_hash)) AS gone
WHERE reviews.product_id = gone.product_id AND reviews.review_id = gone.review_id;

INSERT INTO reviews FROM new_reviews;
