-- Erases the votes of the reviews that have left the sources.
DELETE FROM vote_history
WHERE NOT EXISTS (
    FROM reviews WHERE reviews.product_id = vote_history.product_id AND reviews.review_id = vote_history.review_id
);
