-- Reviews gain the mark of an incentive, and overrides remember the reviews that they cannot find.

ALTER TABLE reviews ADD COLUMN incentivized BOOLEAN;
ALTER TABLE reviews ADD COLUMN content_title VARCHAR;
ALTER TABLE reviews ADD COLUMN content_text VARCHAR;
COMMENT ON COLUMN reviews.incentivized IS 'Whether the reviewer got something for the review, by a column or by its own words.';
COMMENT ON COLUMN reviews.content_title IS 'What was scored of the title, if not all of it. Else NULL.';
COMMENT ON COLUMN reviews.content_text IS 'What was scored of the text, if it has a disclosure, a spoiler or unticked lines. Else NULL.';
COMMENT ON COLUMN review_flags.flag IS 'gibberish, scrambled, repetition, advert, off_topic, form_tags, delivery_only, unrelated_photo, duplicate or personal_data.';

CREATE TABLE stored_lost_reviews (
    line BIGINT NOT NULL,
    product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    rating DOUBLE,
    posted_at TIMESTAMP,
    wording VARCHAR NOT NULL,
    grams INTEGER[] NOT NULL
);
COMMENT ON TABLE stored_lost_reviews IS 'A review that an override named, and that the table reviews lacks. It is known again by this if it comes back.';
COMMENT ON COLUMN stored_lost_reviews.line IS 'The line of its override in review_overrides.';
COMMENT ON COLUMN stored_lost_reviews.product_id IS 'Its last product.';
COMMENT ON COLUMN stored_lost_reviews.review_id IS 'Its last id.';
COMMENT ON COLUMN stored_lost_reviews.rating IS 'Its stars.';
COMMENT ON COLUMN stored_lost_reviews.posted_at IS 'When it was posted.';
COMMENT ON COLUMN stored_lost_reviews.wording IS 'A hash of its title and text.';
COMMENT ON COLUMN stored_lost_reviews.grams IS 'Short hashes of its runs of four characters, in no order.';

CREATE OR REPLACE VIEW top_reviews AS
SELECT
    runs.as_of,
    runs.run_id,
    stored_ranks.product_id,
    products.title AS product_title,
    stored_ranks.review_id,
    stored_ranks.display_rank,
    stored_ranks.rank,
    stored_ranks.score,
    reviews.title,
    reviews.text,
    reviews.rating,
    reviews.posted_at,
    reviews.votes,
    reviews.down_votes,
    stored_places.reason AS display_reason,
    reviews.language,
    reviews.verified,
    reviews.reply,
    reviews.incentivized
FROM (SELECT as_of, run_id FROM runs ORDER BY as_of DESC LIMIT 1) AS runs
JOIN stored_runs USING (run_id)
JOIN stored_ranks USING (version)
JOIN reviews USING (product_id, review_id)
JOIN products USING (product_id)
LEFT JOIN stored_places
    ON stored_places.version = stored_ranks.version
    AND stored_places.product_id = stored_ranks.product_id
    AND stored_places.position = stored_ranks.display_rank
    AND stored_places.language IS NULL
WHERE NOT EXISTS (
        FROM review_overrides AS hidden
        WHERE hidden.action = 'hide'
            AND hidden.product_id = stored_ranks.product_id
            AND hidden.review_id = stored_ranks.review_id
    )
ORDER BY stored_ranks.product_id, stored_ranks.display_rank;
COMMENT ON VIEW top_reviews IS 'The ranking of the greatest date, with its texts and without hidden reviews, in display_rank order.';
