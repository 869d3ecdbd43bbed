-- Why reviews are kept off the top of a page. A figure from too few products has no interval.

CREATE TABLE review_flags (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    flag VARCHAR NOT NULL,
    evidence VARCHAR NOT NULL
);
COMMENT ON TABLE review_flags IS 'A reason to keep a review off the top of its page, on the greatest date. A review can have several.';
COMMENT ON COLUMN review_flags.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN review_flags.run_id IS 'The run that published it.';
COMMENT ON COLUMN review_flags.product_id IS 'The product.';
COMMENT ON COLUMN review_flags.review_id IS 'The review.';
COMMENT ON COLUMN review_flags.flag IS 'gibberish, scrambled, repetition, advert, off_topic, form_tags, delivery_only, unrelated_photo or duplicate.';
COMMENT ON COLUMN review_flags.evidence IS 'What was found, in a sentence for a moderator.';

ALTER TABLE metrics ALTER COLUMN ci_low DROP NOT NULL;
ALTER TABLE metrics ALTER COLUMN ci_high DROP NOT NULL;
ALTER TABLE comparisons ALTER COLUMN ci_low DROP NOT NULL;
ALTER TABLE comparisons ALTER COLUMN ci_high DROP NOT NULL;
ALTER TABLE compare_results ALTER COLUMN ci_low DROP NOT NULL;
ALTER TABLE compare_results ALTER COLUMN ci_high DROP NOT NULL;
ALTER TABLE compare_leads ALTER COLUMN ci_low DROP NOT NULL;
ALTER TABLE compare_leads ALTER COLUMN ci_high DROP NOT NULL;
COMMENT ON COLUMN metrics.ci_low IS 'The lower end of the 95% bootstrap interval over products. NULL from fewer than 10 products.';
COMMENT ON COLUMN comparisons.ci_low IS 'The lower end of the 95% bootstrap interval, paired by product. NULL from fewer than 10 products.';
COMMENT ON COLUMN compare_results.ci_low IS 'The lower end of the 95% bootstrap interval over products. NULL from fewer than 10 products.';
COMMENT ON COLUMN compare_leads.ci_low IS 'The lower end of the 95% bootstrap interval, paired by product. NULL from fewer than 10 products.';
