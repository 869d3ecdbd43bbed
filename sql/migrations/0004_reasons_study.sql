-- Why the first reviews score as they do, and the results of `premise study`.

CREATE TABLE reasons (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    reason VARCHAR NOT NULL,
    contribution DOUBLE NOT NULL,
    evidence VARCHAR,
    basis VARCHAR NOT NULL
);
COMMENT ON TABLE reasons IS 'One part of the score of a review that is shown first, on the greatest date. The parts add up to the score.';
COMMENT ON COLUMN reasons.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN reasons.run_id IS 'The run that published it.';
COMMENT ON COLUMN reasons.product_id IS 'The product.';
COMMENT ON COLUMN reasons.review_id IS 'The review.';
COMMENT ON COLUMN reasons.position IS '1 for the reason that adds most, and so on down. 0 for the base, which every review starts from.';
COMMENT ON COLUMN reasons.reason IS 'Its kind, such as length, wording, stars or description.';
COMMENT ON COLUMN reasons.contribution IS 'What it adds to the score. Negative where it takes away.';
COMMENT ON COLUMN reasons.evidence IS 'What in the review it rests on, in words. NULL where nothing can be pointed at.';
COMMENT ON COLUMN reasons.basis IS 'A hash of all that the reasons were made from. While it stays the same, they are carried over.';
