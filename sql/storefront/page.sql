-- Every place of the one page in `places`, with its flags.
SELECT places.* EXCLUDE (flags), flagged.flags FROM places LEFT JOIN flagged USING (review_product_id, review_id) ORDER BY display_rank;
