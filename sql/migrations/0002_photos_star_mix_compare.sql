-- The status of each photo, the star mix of each night, and the results of `premise compare`.

CREATE TABLE photos (
    product_id VARCHAR NOT NULL,
    review_id VARCHAR,
    position INTEGER NOT NULL,
    address VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    regions INTEGER
);
COMMENT ON TABLE photos IS 'A photo that a current review or product names.';
COMMENT ON COLUMN photos.product_id IS 'The product.';
COMMENT ON COLUMN photos.review_id IS 'The review. NULL for a photo of the product itself.';
COMMENT ON COLUMN photos.position IS 'Its place among the photos of the review or product, from 1.';
COMMENT ON COLUMN photos.address IS 'Its URL or absolute path.';
COMMENT ON COLUMN photos.status IS 'ok, or why it is not used, as the regions stage last found. not read if that stage did not look at it.';
COMMENT ON COLUMN photos.regions IS 'How many regions the detector kept. NULL unless the status is ok.';

CREATE TABLE star_mix (
    as_of DATE NOT NULL,
    run_id VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    stars INTEGER NOT NULL,
    reviews INTEGER NOT NULL,
    share DOUBLE NOT NULL,
    top_five INTEGER NOT NULL,
    top_five_share DOUBLE
);
COMMENT ON TABLE star_mix IS 'The reviews of a product that gave one number of stars, on a date. Unrated ones are left out.';
COMMENT ON COLUMN star_mix.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN star_mix.run_id IS 'The run that published it.';
COMMENT ON COLUMN star_mix.product_id IS 'The product.';
COMMENT ON COLUMN star_mix.stars IS 'The rating, rounded: 1 to 5.';
COMMENT ON COLUMN star_mix.reviews IS 'How many ranked reviews gave it.';
COMMENT ON COLUMN star_mix.share IS 'Their share of the rated reviews of the product.';
COMMENT ON COLUMN star_mix.top_five IS 'How many of them have a display_rank of 5 or better.';
COMMENT ON COLUMN star_mix.top_five_share IS 'Their share of the rated ones among those five. NULL if none is rated.';

CREATE TABLE compare_results (
    comparison VARCHAR NOT NULL,
    finished_at TIMESTAMP NOT NULL,
    split VARCHAR NOT NULL,
    folds INTEGER,
    sample DOUBLE NOT NULL,
    is_synthetic BOOLEAN NOT NULL,
    variant VARCHAR NOT NULL,
    ranker VARCHAR NOT NULL,
    settings VARCHAR NOT NULL,
    seeds INTEGER NOT NULL,
    metric VARCHAR NOT NULL,
    value DOUBLE NOT NULL,
    ci_low DOUBLE NOT NULL,
    ci_high DOUBLE NOT NULL,
    products INTEGER NOT NULL,
    seed_spread DOUBLE,
    train_seconds DOUBLE,
    reviews_per_second DOUBLE
);
COMMENT ON TABLE compare_results IS 'One figure of one variant in a run of premise compare.';
COMMENT ON COLUMN compare_results.comparison IS 'Its name: --name, or a hash of its options and settings.';
COMMENT ON COLUMN compare_results.finished_at IS 'When it was written, UTC.';
COMMENT ON COLUMN compare_results.split IS 'The products that were judged: dev or test.';
COMMENT ON COLUMN compare_results.folds IS 'Of cross-validation. NULL for the usual split.';
COMMENT ON COLUMN compare_results.sample IS 'The share of the products that was used.';
COMMENT ON COLUMN compare_results.is_synthetic IS 'The reviews were generated, as by premise demo.';
COMMENT ON COLUMN compare_results.variant IS 'The ranker, with what an ablation or a sweep changed.';
COMMENT ON COLUMN compare_results.ranker IS 'The ranker alone.';
COMMENT ON COLUMN compare_results.settings IS 'The settings that shaped it, as JSON.';
COMMENT ON COLUMN compare_results.seeds IS 'How many times it was trained in each fold.';
COMMENT ON COLUMN compare_results.metric IS 'As in metrics.';
COMMENT ON COLUMN compare_results.value IS 'The mean over products of the mean over seeds, from 0 to 1.';
COMMENT ON COLUMN compare_results.ci_low IS 'The lower end of the 95% bootstrap interval over products.';
COMMENT ON COLUMN compare_results.ci_high IS 'The upper end of that interval.';
COMMENT ON COLUMN compare_results.products IS 'How many products could be judged.';
COMMENT ON COLUMN compare_results.seed_spread IS 'The standard deviation of the value between seeds. NULL with one seed.';
COMMENT ON COLUMN compare_results.train_seconds IS 'For one training, without the stages before it. NULL if nothing is learned.';
COMMENT ON COLUMN compare_results.reviews_per_second IS 'Of scoring, in one process. NULL if nothing is learned.';

CREATE TABLE compare_leads (
    comparison VARCHAR NOT NULL,
    variant VARCHAR NOT NULL,
    baseline VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    difference DOUBLE NOT NULL,
    ci_low DOUBLE NOT NULL,
    ci_high DOUBLE NOT NULL,
    products INTEGER NOT NULL
);
COMMENT ON TABLE compare_leads IS 'How far a variant leads an unchanged ranker of the same comparison, on one figure.';
COMMENT ON COLUMN compare_leads.comparison IS 'As in compare_results.';
COMMENT ON COLUMN compare_leads.variant IS 'As in compare_results.';
COMMENT ON COLUMN compare_leads.baseline IS 'The ranker that it is set against.';
COMMENT ON COLUMN compare_leads.metric IS 'As in metrics.';
COMMENT ON COLUMN compare_leads.difference IS 'The variant minus the baseline. Negative where the baseline is better.';
COMMENT ON COLUMN compare_leads.ci_low IS 'The lower end of the 95% bootstrap interval, paired by product.';
COMMENT ON COLUMN compare_leads.ci_high IS 'The upper end of that interval.';
COMMENT ON COLUMN compare_leads.products IS 'How many products could be judged.';

CREATE TABLE compare_products (
    comparison VARCHAR NOT NULL,
    variant VARCHAR NOT NULL,
    product_id VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    value DOUBLE NOT NULL
);
COMMENT ON TABLE compare_products IS 'One figure of one judged product, for one variant of a comparison.';
COMMENT ON COLUMN compare_products.comparison IS 'As in compare_results.';
COMMENT ON COLUMN compare_products.variant IS 'As in compare_results.';
COMMENT ON COLUMN compare_products.product_id IS 'The product.';
COMMENT ON COLUMN compare_products.metric IS 'As in metrics.';
COMMENT ON COLUMN compare_products.value IS 'The mean over seeds, from 0 to 1.';

COMMENT ON COLUMN ranked_reviews.display_rank IS 'The order in which to show the reviews: by score and votes, with near-duplicates last.';
