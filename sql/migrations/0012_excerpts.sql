-- Reviews gain an excerpt.

CREATE TABLE stored_excerpts (
    version BIGINT NOT NULL,
    product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    page_id VARCHAR,
    language VARCHAR,
    excerpt VARCHAR NOT NULL
);
COMMENT ON TABLE stored_excerpts IS 'Internal. A review''s excerpt on the greatest date, by version. A hidden review has none.';
COMMENT ON COLUMN stored_excerpts.version IS 'The version.';
COMMENT ON COLUMN stored_excerpts.product_id IS 'The product that the review was written for.';
COMMENT ON COLUMN stored_excerpts.review_id IS 'The review.';
COMMENT ON COLUMN stored_excerpts.page_id IS 'The product among whose first five it stands, beside the other four. NULL for any other place.';
COMMENT ON COLUMN stored_excerpts.language IS 'That page''s, as in page_places.';
COMMENT ON COLUMN stored_excerpts.excerpt IS 'Its most telling passages, in at most 320 characters. An ellipsis marks each cut.';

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
    reviews.incentivized,
    coalesce(on_top.excerpt, alone.excerpt) AS excerpt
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
LEFT JOIN (FROM stored_excerpts WHERE page_id = product_id AND language IS NULL) AS on_top
    ON on_top.version = stored_ranks.version
    AND on_top.product_id = stored_ranks.product_id
    AND on_top.review_id = stored_ranks.review_id
LEFT JOIN (FROM stored_excerpts WHERE page_id IS NULL) AS alone
    ON alone.version = stored_ranks.version
    AND alone.product_id = stored_ranks.product_id
    AND alone.review_id = stored_ranks.review_id
WHERE NOT EXISTS (
        FROM review_overrides AS hidden
        WHERE hidden.action = 'hide'
            AND hidden.product_id = stored_ranks.product_id
            AND hidden.review_id = stored_ranks.review_id
    )
ORDER BY stored_ranks.product_id, stored_ranks.display_rank;
COMMENT ON VIEW top_reviews IS 'The ranking of the greatest date, with its texts and without hidden reviews, in display_rank order.';
