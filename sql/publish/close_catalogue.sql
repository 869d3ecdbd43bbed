-- Removes the reviews that left the sources, and the old rows of those that changed.
DELETE FROM reviews
WHERE review_hash(product_id, review_id, title, text, rating, posted_at, votes, down_votes, label, split)
    IN (FROM stored_reviews EXCEPT FROM wanted_reviews);
