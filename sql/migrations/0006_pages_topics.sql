-- Pages that are chosen as a set, variants, languages, the shop's overrides, and topics.

ALTER TABLE reviews ADD COLUMN language VARCHAR;
ALTER TABLE reviews ADD COLUMN verified BOOLEAN;
ALTER TABLE reviews ADD COLUMN reply VARCHAR;
COMMENT ON COLUMN reviews.language IS 'An ISO 639-1 code, from the source or else detected.';
COMMENT ON COLUMN reviews.verified IS 'The source marks it as a verified purchase.';
COMMENT ON COLUMN reviews.reply IS 'The shop''s reply. It is not ranked or quoted.';

ALTER TABLE products ADD COLUMN group_id VARCHAR;
COMMENT ON COLUMN products.group_id IS 'Products with one group_id are variants, and share their reviews.';

ALTER TABLE ranked_reviews ADD COLUMN group_id VARCHAR;
ALTER TABLE ranked_reviews ADD COLUMN group_rank INTEGER;
ALTER TABLE ranked_reviews ADD COLUMN is_held_back BOOLEAN;
COMMENT ON COLUMN ranked_reviews.group_id IS 'The product''s group of variants on that date.';
COMMENT ON COLUMN ranked_reviews.group_rank IS 'The order in which the group''s reviews fill a page below its page_places.';
COMMENT ON COLUMN ranked_reviews.is_held_back IS 'It is flagged or hidden, and so comes after all other reviews.';

COMMENT ON COLUMN ranked_reviews.display_rank IS 'The place on its own product''s default page. The reviews of variants leave gaps.';

CREATE TABLE page_places (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    language VARCHAR,
    position INTEGER NOT NULL,
    review_product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    reason VARCHAR
);
COMMENT ON TABLE page_places IS 'One of the first five places of a product''s page, or a later one down to its last pin.';
COMMENT ON COLUMN page_places.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN page_places.run_id IS 'The run that published it.';
COMMENT ON COLUMN page_places.product_id IS 'The product whose page it is.';
COMMENT ON COLUMN page_places.language IS 'NULL for the default page. Else the language that comes first, where that changes the page.';
COMMENT ON COLUMN page_places.position IS 'The place, from 1.';
COMMENT ON COLUMN page_places.review_product_id IS 'The product that the review was written for, which may be a variant.';
COMMENT ON COLUMN page_places.review_id IS 'The review, within review_product_id.';
COMMENT ON COLUMN page_places.reason IS 'Why it has this place, in plain words. Below the first five, only a pin has one.';

CREATE TABLE review_overrides (
    line BIGINT NOT NULL,
    action VARCHAR NOT NULL,
    position INTEGER,
    named_product_id VARCHAR NOT NULL,
    named_review_id VARCHAR NOT NULL,
    product_id VARCHAR,
    review_id VARCHAR
);
COMMENT ON TABLE review_overrides IS 'A row of overrides.csv as last published, once for each review that it names.';
COMMENT ON COLUMN review_overrides.line IS 'Its line in the file.';
COMMENT ON COLUMN review_overrides.action IS 'pin, hide or allow.';
COMMENT ON COLUMN review_overrides.position IS 'The place of a pin. NULL for the first free one.';
COMMENT ON COLUMN review_overrides.named_product_id IS 'The product in the file.';
COMMENT ON COLUMN review_overrides.named_review_id IS 'The review in the file.';
COMMENT ON COLUMN review_overrides.product_id IS 'The product of the review that it names. NULL if it matches no review.';
COMMENT ON COLUMN review_overrides.review_id IS 'That review.';

CREATE TABLE hidden_counts (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    stars INTEGER,
    hidden BIGINT NOT NULL,
    reviews BIGINT NOT NULL
);
COMMENT ON TABLE hidden_counts IS 'How many of the reviews with one star rating the shop hid on a date.';
COMMENT ON COLUMN hidden_counts.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN hidden_counts.run_id IS 'The run that published it.';
COMMENT ON COLUMN hidden_counts.stars IS 'The rounded rating. NULL for reviews without one.';
COMMENT ON COLUMN hidden_counts.hidden IS 'The hidden reviews.';
COMMENT ON COLUMN hidden_counts.reviews IS 'All reviews with these stars, hidden or not.';

CREATE TABLE topics (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    topic_id VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    reviews BIGINT NOT NULL,
    mean_rating DOUBLE,
    pros BIGINT NOT NULL,
    cons BIGINT NOT NULL,
    reviews_read BIGINT NOT NULL,
    is_sample BOOLEAN NOT NULL
);
COMMENT ON TABLE topics IS 'Something that a product''s reviewers discuss, on the greatest date.';
COMMENT ON COLUMN topics.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN topics.run_id IS 'The run that published it.';
COMMENT ON COLUMN topics.product_id IS 'The product.';
COMMENT ON COLUMN topics.topic_id IS 'The topic. It means the same in every product of a category.';
COMMENT ON COLUMN topics.label IS 'A word or two that name it, in the reviewers'' language.';
COMMENT ON COLUMN topics.reviews IS 'How many of reviews_read raise it.';
COMMENT ON COLUMN topics.mean_rating IS 'The mean stars of those reviews.';
COMMENT ON COLUMN topics.pros IS 'How many of those reviews mostly praise it.';
COMMENT ON COLUMN topics.cons IS 'How many mostly complain of it.';
COMMENT ON COLUMN topics.reviews_read IS 'The product''s reviews that were counted. Flagged and hidden ones are not.';
COMMENT ON COLUMN topics.is_sample IS 'The product has more reviews, and only its latest were counted.';

CREATE TABLE review_topics (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    topic_id VARCHAR NOT NULL,
    quote VARCHAR NOT NULL,
    polarity VARCHAR
);
COMMENT ON TABLE review_topics IS 'A passage of a review and its topic, on the greatest date.';
COMMENT ON COLUMN review_topics.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN review_topics.run_id IS 'The run that published it.';
COMMENT ON COLUMN review_topics.product_id IS 'The product.';
COMMENT ON COLUMN review_topics.review_id IS 'The review.';
COMMENT ON COLUMN review_topics.topic_id IS 'The topic. It means the same in every product of a category.';
COMMENT ON COLUMN review_topics.quote IS 'The passage, exactly as it stands in the title or the text.';
COMMENT ON COLUMN review_topics.polarity IS 'pro or con. NULL if it is neither.';

CREATE TABLE highlights (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    topic_id VARCHAR NOT NULL,
    polarity VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    quote VARCHAR NOT NULL
);
COMMENT ON TABLE highlights IS 'One of up to five quoted passages that sum a product up, on the greatest date.';
COMMENT ON COLUMN highlights.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN highlights.run_id IS 'The run that published it.';
COMMENT ON COLUMN highlights.product_id IS 'The product.';
COMMENT ON COLUMN highlights.position IS 'The order in which to show them, from 1. The pros come first.';
COMMENT ON COLUMN highlights.topic_id IS 'The topic. It means the same in every product of a category.';
COMMENT ON COLUMN highlights.polarity IS 'pro or con.';
COMMENT ON COLUMN highlights.review_id IS 'The review that is quoted.';
COMMENT ON COLUMN highlights.quote IS 'The passage, exactly as it stands in the title or the text.';

CREATE OR REPLACE VIEW top_reviews AS
SELECT
    ranked_reviews.as_of,
    ranked_reviews.run_id,
    ranked_reviews.product_id,
    products.title AS product_title,
    ranked_reviews.review_id,
    ranked_reviews.display_rank,
    ranked_reviews.rank,
    ranked_reviews.score,
    reviews.title,
    reviews.text,
    reviews.rating,
    reviews.posted_at,
    reviews.votes,
    reviews.down_votes,
    page_places.reason AS display_reason,
    reviews.language,
    reviews.verified,
    reviews.reply
FROM ranked_reviews
JOIN reviews USING (product_id, review_id)
JOIN products USING (product_id)
LEFT JOIN page_places
    ON page_places.run_id = ranked_reviews.run_id
    AND page_places.product_id = ranked_reviews.product_id
    AND page_places.position = ranked_reviews.display_rank
    AND page_places.language IS NULL
WHERE ranked_reviews.as_of = (SELECT max(as_of) FROM runs)
    AND NOT EXISTS (
        FROM review_overrides AS hidden
        WHERE hidden.action = 'hide'
            AND hidden.product_id = ranked_reviews.product_id
            AND hidden.review_id = ranked_reviews.review_id
    )
ORDER BY ranked_reviews.product_id, ranked_reviews.display_rank;
COMMENT ON VIEW top_reviews IS 'The ranking of the greatest date, with its texts and without hidden reviews, in display_rank order.';
