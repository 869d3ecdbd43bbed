-- A control group of products on the shop's own sort, and the history of votes by which the two arms are compared.

ALTER TABLE runs ADD COLUMN control_share DOUBLE;
ALTER TABLE runs ADD COLUMN control_sort VARCHAR;
COMMENT ON COLUMN runs.control_share IS 'The setting control.share. NULL if the run kept no control.';
COMMENT ON COLUMN runs.control_sort IS 'The shop''s own sort, which the control was kept on. NULL if there was none.';

CREATE TABLE product_arms (as_of DATE NOT NULL, run_id VARCHAR NOT NULL, product_id VARCHAR NOT NULL, arm VARCHAR NOT NULL);
COMMENT ON TABLE product_arms IS 'A product''s arm on a date with a control. Other dates have no rows.';
COMMENT ON COLUMN product_arms.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN product_arms.run_id IS 'The run that published it.';
COMMENT ON COLUMN product_arms.product_id IS 'The product. Variants are always in the same arm.';
COMMENT ON COLUMN product_arms.arm IS 'ranked, or control if its page is in the shop''s own sort.';

CREATE TABLE vote_history (
    as_of DATE NOT NULL,
    product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    votes BIGINT,
    down_votes BIGINT
);
COMMENT ON TABLE vote_history IS 'A review''s votes, on the night when they were first read and on each night when they changed.';
COMMENT ON COLUMN vote_history.as_of IS 'The date of that night.';
COMMENT ON COLUMN vote_history.product_id IS 'The product that the review was written for.';
COMMENT ON COLUMN vote_history.review_id IS 'The review, within its product.';
COMMENT ON COLUMN vote_history.votes IS 'All its helpful votes up to that night.';
COMMENT ON COLUMN vote_history.down_votes IS 'All its unhelpful votes up to that night.';
