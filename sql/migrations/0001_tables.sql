-- The warehouse. It has no keys or indexes: in the storage format that DuckDB 1.x opens,
-- they make the file grow with every night.

CREATE TABLE schema_migrations (version INTEGER NOT NULL, applied_at TIMESTAMP NOT NULL);
COMMENT ON TABLE schema_migrations IS 'A migration applied to this file. The greatest version is its format version.';
COMMENT ON COLUMN schema_migrations.version IS 'The number of the migration.';
COMMENT ON COLUMN schema_migrations.applied_at IS 'When it was applied, UTC.';

CREATE TABLE ranked_reviews (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    rank INTEGER NOT NULL,
    score DOUBLE NOT NULL,
    display_rank INTEGER NOT NULL
);
COMMENT ON TABLE ranked_reviews IS 'A review on a date.';
COMMENT ON COLUMN ranked_reviews.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN ranked_reviews.run_id IS 'The run that published it.';
COMMENT ON COLUMN ranked_reviews.product_id IS 'The product.';
COMMENT ON COLUMN ranked_reviews.review_id IS 'The review, within its product.';
COMMENT ON COLUMN ranked_reviews.rank IS 'The place within the product by score. 1 is best, with no gaps.';
COMMENT ON COLUMN ranked_reviews.score IS 'Higher is more helpful. Comparable within one model only.';
COMMENT ON COLUMN ranked_reviews.display_rank IS 'The order in which to show the reviews.';

CREATE TABLE reviews (
    product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    title VARCHAR,
    text VARCHAR,
    rating DOUBLE,
    posted_at TIMESTAMP,
    votes BIGINT,
    down_votes BIGINT,
    label INTEGER,
    split VARCHAR
);
COMMENT ON TABLE reviews IS 'A review that is in the sources now, whatever its date.';
COMMENT ON COLUMN reviews.product_id IS 'The product.';
COMMENT ON COLUMN reviews.review_id IS 'As written, or derived from product, content and date. Repeats end in #2, #3.';
COMMENT ON COLUMN reviews.title IS 'The title, as plain text.';
COMMENT ON COLUMN reviews.text IS 'The body, as plain text.';
COMMENT ON COLUMN reviews.rating IS 'The stars, out of 5.';
COMMENT ON COLUMN reviews.posted_at IS 'When it was posted, UTC.';
COMMENT ON COLUMN reviews.votes IS 'Helpful votes.';
COMMENT ON COLUMN reviews.down_votes IS 'Unhelpful votes.';
COMMENT ON COLUMN reviews.label IS 'min(4, floor(log2(votes))). NULL without votes. A corpus may bring its own.';
COMMENT ON COLUMN reviews.split IS 'train, dev or test, by product. NULL for a dev or test text that a train product also has.';

CREATE TABLE products (product_id VARCHAR NOT NULL, title VARCHAR, description VARCHAR, category VARCHAR);
COMMENT ON TABLE products IS 'A product that has a row or a review in the sources now.';
COMMENT ON COLUMN products.product_id IS 'The product.';
COMMENT ON COLUMN products.title IS 'The name, as plain text.';
COMMENT ON COLUMN products.description IS 'The description, as plain text.';
COMMENT ON COLUMN products.category IS 'From the products file, or else from the reviews.';

CREATE TABLE metrics (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    ranker VARCHAR NOT NULL,
    split VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    value DOUBLE NOT NULL,
    ci_low DOUBLE NOT NULL,
    ci_high DOUBLE NOT NULL,
    products INTEGER NOT NULL
);
COMMENT ON TABLE metrics IS 'One figure of the ranker that a run used, or of a baseline on the same reviews.';
COMMENT ON COLUMN metrics.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN metrics.run_id IS 'The run that published it.';
COMMENT ON COLUMN metrics.ranker IS 'The ranker of the run, length (longest first) or random.';
COMMENT ON COLUMN metrics.split IS 'train, dev or test. Quote test.';
COMMENT ON COLUMN metrics.metric IS 'map, ndcg@3, ndcg@5 or neighbour_accuracy.';
COMMENT ON COLUMN metrics.value IS 'The mean over products, from 0 to 1.';
COMMENT ON COLUMN metrics.ci_low IS 'The lower end of the 95% bootstrap interval over products.';
COMMENT ON COLUMN metrics.ci_high IS 'The upper end of that interval.';
COMMENT ON COLUMN metrics.products IS 'How many products could be judged.';

CREATE TABLE comparisons (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    ranker VARCHAR NOT NULL,
    baseline VARCHAR NOT NULL,
    split VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    difference DOUBLE NOT NULL,
    ci_low DOUBLE NOT NULL,
    ci_high DOUBLE NOT NULL,
    products INTEGER NOT NULL
);
COMMENT ON TABLE comparisons IS 'How far a ranker leads a baseline on one figure.';
COMMENT ON COLUMN comparisons.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN comparisons.run_id IS 'The run that published it.';
COMMENT ON COLUMN comparisons.ranker IS 'The ranker of the run.';
COMMENT ON COLUMN comparisons.baseline IS 'length or random.';
COMMENT ON COLUMN comparisons.split IS 'train, dev or test.';
COMMENT ON COLUMN comparisons.metric IS 'As in metrics.';
COMMENT ON COLUMN comparisons.difference IS 'The ranker minus the baseline. Negative where the baseline is better.';
COMMENT ON COLUMN comparisons.ci_low IS 'The lower end of the 95% bootstrap interval, paired by product.';
COMMENT ON COLUMN comparisons.ci_high IS 'The upper end of that interval.';
COMMENT ON COLUMN comparisons.products IS 'How many products could be judged.';

CREATE TABLE product_metrics (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    value DOUBLE NOT NULL,
    split VARCHAR NOT NULL
);
COMMENT ON TABLE product_metrics IS 'One figure of one judged product, for the ranker that the run used.';
COMMENT ON COLUMN product_metrics.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN product_metrics.run_id IS 'The run that published it.';
COMMENT ON COLUMN product_metrics.product_id IS 'The product.';
COMMENT ON COLUMN product_metrics.metric IS 'As in metrics.';
COMMENT ON COLUMN product_metrics.value IS 'From 0 to 1.';
COMMENT ON COLUMN product_metrics.split IS 'The split of the product. Figures on train products flatter a model.';

CREATE TABLE runs (
    run_id VARCHAR NOT NULL,
    as_of DATE NOT NULL,
    ranker VARCHAR NOT NULL,
    model_id VARCHAR NOT NULL,
    started_at TIMESTAMP NOT NULL,
    finished_at TIMESTAMP NOT NULL,
    is_backfill BOOLEAN NOT NULL,
    rows_read BIGINT NOT NULL,
    rows_rejected BIGINT NOT NULL,
    rows_after_as_of BIGINT NOT NULL,
    reviews_ranked BIGINT NOT NULL,
    reviews_scored BIGINT NOT NULL,
    ranker_reason VARCHAR NOT NULL,
    is_synthetic BOOLEAN NOT NULL
);
COMMENT ON TABLE runs IS 'The run that published a date. rows_read = rows_rejected + rows_after_as_of + reviews_ranked.';
COMMENT ON COLUMN runs.run_id IS 'The id of the Prefect flow run.';
COMMENT ON COLUMN runs.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN runs.ranker IS 'The ranker that was really used.';
COMMENT ON COLUMN runs.model_id IS 'Its folder under models/.';
COMMENT ON COLUMN runs.started_at IS 'When the run started, UTC.';
COMMENT ON COLUMN runs.finished_at IS 'When it published, UTC.';
COMMENT ON COLUMN runs.is_backfill IS 'A later date had been published already, so the votes are not those of its day.';
COMMENT ON COLUMN runs.rows_read IS 'Rows in the review files.';
COMMENT ON COLUMN runs.rows_rejected IS 'Of those, the rows in rejects.';
COMMENT ON COLUMN runs.rows_after_as_of IS 'Reviews left out because they were posted after the date.';
COMMENT ON COLUMN runs.reviews_ranked IS 'Reviews in the ranking.';
COMMENT ON COLUMN runs.reviews_scored IS 'Of those, the reviews that this run scored anew, not from the cache.';
COMMENT ON COLUMN runs.ranker_reason IS 'Why that ranker was used.';
COMMENT ON COLUMN runs.is_synthetic IS 'The reviews were generated, as by premise demo.';

CREATE TABLE rejects (run_id VARCHAR NOT NULL, source VARCHAR NOT NULL, row_number BIGINT NOT NULL, reason VARCHAR NOT NULL);
COMMENT ON TABLE rejects IS 'A row of a review file that was not ranked, duplicates included.';
COMMENT ON COLUMN rejects.run_id IS 'The run that read it.';
COMMENT ON COLUMN rejects.source IS 'The file.';
COMMENT ON COLUMN rejects.row_number IS 'The line on which the row starts, or in a file without lines its number, from 1.';
COMMENT ON COLUMN rejects.reason IS 'Why. The words before a colon are the kind.';

CREATE VIEW top_reviews AS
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
    reviews.down_votes
FROM ranked_reviews
JOIN reviews USING (product_id, review_id)
JOIN products USING (product_id)
WHERE ranked_reviews.as_of = (SELECT max(as_of) FROM runs)
ORDER BY ranked_reviews.product_id, ranked_reviews.display_rank;
COMMENT ON VIEW top_reviews IS 'The ranking of the greatest date, with its texts, in display_rank order.';
