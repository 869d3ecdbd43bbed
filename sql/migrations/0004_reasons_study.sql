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

CREATE TABLE study_domains (
    study VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    finished_at TIMESTAMP NOT NULL,
    label VARCHAR NOT NULL,
    meaning VARCHAR NOT NULL,
    is_synthetic BOOLEAN NOT NULL,
    labelled_reviews BIGINT NOT NULL,
    train_reviews BIGINT NOT NULL,
    dev_reviews BIGINT NOT NULL,
    test_reviews BIGINT NOT NULL,
    test_products BIGINT NOT NULL,
    helpful_share DOUBLE NOT NULL,
    helpful_words DOUBLE NOT NULL,
    unhelpful_words DOUBLE NOT NULL,
    age_spearman DOUBLE,
    age_ci_low DOUBLE,
    age_ci_high DOUBLE,
    chosen_model VARCHAR NOT NULL,
    encoder VARCHAR,
    bert_reviews BIGINT
);
COMMENT ON TABLE study_domains IS 'A data set or category of a study.';
COMMENT ON COLUMN study_domains.study IS 'The name of the study. Running it again replaces its rows.';
COMMENT ON COLUMN study_domains.domain IS 'The data set, or one of its categories.';
COMMENT ON COLUMN study_domains.finished_at IS 'When the study ended, UTC.';
COMMENT ON COLUMN study_domains.label IS 'ratio, useful-share, threshold or log-votes.';
COMMENT ON COLUMN study_domains.meaning IS 'The label and its classes, in words.';
COMMENT ON COLUMN study_domains.is_synthetic IS 'Whether the reviews were generated.';
COMMENT ON COLUMN study_domains.labelled_reviews IS 'Those with a label, before any sampling.';
COMMENT ON COLUMN study_domains.train_reviews IS 'Those that the models learned from.';
COMMENT ON COLUMN study_domains.dev_reviews IS 'Those that settings were chosen on.';
COMMENT ON COLUMN study_domains.test_reviews IS 'Those that the models are judged on.';
COMMENT ON COLUMN study_domains.test_products IS 'Their products, which the intervals resample.';
COMMENT ON COLUMN study_domains.helpful_share IS 'The share of reviews in the class helpful.';
COMMENT ON COLUMN study_domains.helpful_words IS 'The median number of words in a helpful review.';
COMMENT ON COLUMN study_domains.unhelpful_words IS 'The same for the others.';
COMMENT ON COLUMN study_domains.age_spearman IS 'The rank correlation of votes with age. NULL without dates.';
COMMENT ON COLUMN study_domains.age_ci_low IS 'The low end of its 95% interval.';
COMMENT ON COLUMN study_domains.age_ci_high IS 'The high end.';
COMMENT ON COLUMN study_domains.chosen_model IS 'Of svm, tfidf and han, the one with the best Pearson on dev.';
COMMENT ON COLUMN study_domains.encoder IS 'The encoder that was fine-tuned. NULL without BERT.';
COMMENT ON COLUMN study_domains.bert_reviews IS 'The reviews that it learned from.';

CREATE TABLE study_scores (
    study VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    tested_on VARCHAR NOT NULL,
    sample VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    value DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    reviews BIGINT NOT NULL,
    products BIGINT NOT NULL
);
COMMENT ON TABLE study_scores IS 'One figure of a model that learned from one domain, on the test reviews of the same or another.';
COMMENT ON COLUMN study_scores.study IS 'The name of the study. Running it again replaces its rows.';
COMMENT ON COLUMN study_scores.domain IS 'The data set, or one of its categories.';
COMMENT ON COLUMN study_scores.model IS 'constant, length, svm, tfidf, han or bert.';
COMMENT ON COLUMN study_scores.tested_on IS 'The domain of the test reviews. On another domain, there are only the two Pearson figures.';
COMMENT ON COLUMN study_scores.sample IS 'test for all the test reviews, or bert for those of them on which BERT is judged.';
COMMENT ON COLUMN study_scores.metric IS 'pearson, pearson_within (products), rmse, mse, mae, precision, recall, f1, balanced_accuracy or error_votes_spearman.';
COMMENT ON COLUMN study_scores.value IS 'NULL where it is not defined, as for the correlation of a constant.';
COMMENT ON COLUMN study_scores.ci_low IS 'The low end of its 95% interval.';
COMMENT ON COLUMN study_scores.ci_high IS 'The high end.';
COMMENT ON COLUMN study_scores.reviews IS 'Those judged.';
COMMENT ON COLUMN study_scores.products IS 'Their products.';

CREATE TABLE study_leads (
    study VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    baseline VARCHAR NOT NULL,
    sample VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    value DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    p_value DOUBLE NOT NULL,
    p_adjusted DOUBLE NOT NULL,
    is_significant BOOLEAN NOT NULL
);
COMMENT ON TABLE study_leads IS 'A model''s lead over a baseline, on the same test reviews.';
COMMENT ON COLUMN study_leads.study IS 'The name of the study. Running it again replaces its rows.';
COMMENT ON COLUMN study_leads.domain IS 'The data set, or one of its categories.';
COMMENT ON COLUMN study_leads.model IS 'constant, length, svm, tfidf, han or bert.';
COMMENT ON COLUMN study_leads.baseline IS 'constant or length.';
COMMENT ON COLUMN study_leads.sample IS 'test for all the test reviews, or bert for those of them on which BERT is judged.';
COMMENT ON COLUMN study_leads.metric IS 'pearson or balanced_accuracy.';
COMMENT ON COLUMN study_leads.value IS 'The model''s figure less the baseline''s.';
COMMENT ON COLUMN study_leads.ci_low IS 'The low end of its 95% interval.';
COMMENT ON COLUMN study_leads.ci_high IS 'The high end.';
COMMENT ON COLUMN study_leads.p_value IS 'Two-sided, before correction.';
COMMENT ON COLUMN study_leads.p_adjusted IS 'After Holm''s correction within its family of tests.';
COMMENT ON COLUMN study_leads.is_significant IS 'Whether p_adjusted is under 0.05.';

CREATE TABLE study_ablations (
    study VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    change VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    value DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    p_value DOUBLE NOT NULL,
    p_adjusted DOUBLE NOT NULL,
    is_significant BOOLEAN NOT NULL
);
COMMENT ON TABLE study_ablations IS 'What a group of features, or one lexicon category, is worth to the SVM on test.';
COMMENT ON COLUMN study_ablations.study IS 'The name of the study. Running it again replaces its rows.';
COMMENT ON COLUMN study_ablations.domain IS 'The data set, or one of its categories.';
COMMENT ON COLUMN study_ablations.kind IS 'group or category.';
COMMENT ON COLUMN study_ablations.name IS 'Of the group or category.';
COMMENT ON COLUMN study_ablations.change IS 'removed from all the features, or added to length.';
COMMENT ON COLUMN study_ablations.metric IS 'pearson or balanced_accuracy.';
COMMENT ON COLUMN study_ablations.value IS 'The figure with it, less the figure without it.';
COMMENT ON COLUMN study_ablations.ci_low IS 'The low end of its 95% interval.';
COMMENT ON COLUMN study_ablations.ci_high IS 'The high end.';
COMMENT ON COLUMN study_ablations.p_value IS 'Two-sided, before correction.';
COMMENT ON COLUMN study_ablations.p_adjusted IS 'After Holm''s correction within its family of tests.';
COMMENT ON COLUMN study_ablations.is_significant IS 'Whether p_adjusted is under 0.05, and the SVM predicts better than chance.';

CREATE TABLE study_contrasts (
    study VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    feature VARCHAR NOT NULL,
    feature_group VARCHAR NOT NULL,
    helpful_mean DOUBLE NOT NULL,
    unhelpful_mean DOUBLE NOT NULL,
    value DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    p_value DOUBLE NOT NULL,
    p_adjusted DOUBLE NOT NULL,
    is_significant BOOLEAN NOT NULL
);
COMMENT ON TABLE study_contrasts IS 'How one feature goes with helpfulness, over all the reviews of a domain and without a model.';
COMMENT ON COLUMN study_contrasts.study IS 'The name of the study. Running it again replaces its rows.';
COMMENT ON COLUMN study_contrasts.domain IS 'The data set, or one of its categories.';
COMMENT ON COLUMN study_contrasts.feature IS 'A count, a readability formula, or the share of words in a lexicon category.';
COMMENT ON COLUMN study_contrasts.feature_group IS 'length, emotion, sentiment, readability, linguistic or topic.';
COMMENT ON COLUMN study_contrasts.helpful_mean IS 'Its mean in helpful reviews. Lengths are log(1 + count).';
COMMENT ON COLUMN study_contrasts.unhelpful_mean IS 'Its mean in the others.';
COMMENT ON COLUMN study_contrasts.value IS 'Its rank correlation with the label within products, and outside the group length, at equal length.';
COMMENT ON COLUMN study_contrasts.ci_low IS 'The low end of its 95% interval.';
COMMENT ON COLUMN study_contrasts.ci_high IS 'The high end.';
COMMENT ON COLUMN study_contrasts.p_value IS 'Two-sided, before correction.';
COMMENT ON COLUMN study_contrasts.p_adjusted IS 'After Holm''s correction within its family of tests.';
COMMENT ON COLUMN study_contrasts.is_significant IS 'Whether p_adjusted is under 0.05.';

CREATE TABLE study_weights (
    study VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    model_predicts BOOLEAN NOT NULL,
    kind VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    rank INTEGER NOT NULL,
    reviews BIGINT NOT NULL,
    weight_share DOUBLE NOT NULL,
    effect DOUBLE,
    value DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    p_value DOUBLE NOT NULL,
    p_adjusted DOUBLE NOT NULL,
    is_significant BOOLEAN NOT NULL
);
COMMENT ON TABLE study_weights IS 'A model''s token weights on test, summed over a lexicon category or a position in the review.';
COMMENT ON COLUMN study_weights.study IS 'The name of the study. Running it again replaces its rows.';
COMMENT ON COLUMN study_weights.domain IS 'The data set, or one of its categories.';
COMMENT ON COLUMN study_weights.model IS 'tfidf, han or bert.';
COMMENT ON COLUMN study_weights.model_predicts IS 'Whether it predicts better than chance. If not, its weights say nothing of helpfulness.';
COMMENT ON COLUMN study_weights.kind IS 'category or position.';
COMMENT ON COLUMN study_weights.name IS 'Of the category, or title, beginning, middle or end.';
COMMENT ON COLUMN study_weights.rank IS 'By value, within the model and kind. 1 is the highest.';
COMMENT ON COLUMN study_weights.reviews IS 'The test reviews that have such tokens.';
COMMENT ON COLUMN study_weights.weight_share IS 'Their share of all weight.';
COMMENT ON COLUMN study_weights.effect IS 'For tfidf, what one such token adds to the prediction, on average. Attention has no sign.';
COMMENT ON COLUMN study_weights.value IS 'The lift: their weight over what they would get if the model preferred no token.';
COMMENT ON COLUMN study_weights.ci_low IS 'The low end of its 95% interval.';
COMMENT ON COLUMN study_weights.ci_high IS 'The high end.';
COMMENT ON COLUMN study_weights.p_value IS 'Two-sided, before correction.';
COMMENT ON COLUMN study_weights.p_adjusted IS 'After Holm''s correction within its family of tests.';
COMMENT ON COLUMN study_weights.is_significant IS 'Whether p_adjusted is under 0.05 for a lift other than 1, and the model predicts.';

CREATE TABLE study_agreements (
    study VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    items VARCHAR NOT NULL,
    first_source VARCHAR NOT NULL,
    second_source VARCHAR NOT NULL,
    compared BIGINT NOT NULL,
    value DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    p_value DOUBLE NOT NULL,
    p_adjusted DOUBLE NOT NULL,
    is_significant BOOLEAN NOT NULL
);
COMMENT ON TABLE study_agreements IS 'Whether two rankings of lexicon categories, or of words, agree.';
COMMENT ON COLUMN study_agreements.study IS 'The name of the study. Running it again replaces its rows.';
COMMENT ON COLUMN study_agreements.domain IS 'The data set, or one of its categories.';
COMMENT ON COLUMN study_agreements.items IS 'categories or words.';
COMMENT ON COLUMN study_agreements.first_source IS 'The weights of tfidf, han or bert.';
COMMENT ON COLUMN study_agreements.second_source IS 'Those of another, or the SVM''s ablation.';
COMMENT ON COLUMN study_agreements.compared IS 'The items that both rank.';
COMMENT ON COLUMN study_agreements.value IS 'Spearman''s correlation.';
COMMENT ON COLUMN study_agreements.ci_low IS 'The low end of its 95% interval.';
COMMENT ON COLUMN study_agreements.ci_high IS 'The high end.';
COMMENT ON COLUMN study_agreements.p_value IS 'Two-sided, before correction.';
COMMENT ON COLUMN study_agreements.p_adjusted IS 'After Holm''s correction within its family of tests.';
COMMENT ON COLUMN study_agreements.is_significant IS 'Whether p_adjusted is under 0.05, and both models predict better than chance.';

CREATE TABLE study_errors (
    study VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    votes_from BIGINT NOT NULL,
    votes_to BIGINT NOT NULL,
    reviews BIGINT NOT NULL,
    value DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE
);
COMMENT ON TABLE study_errors IS 'A model''s error on the test reviews with a range of vote counts.';
COMMENT ON COLUMN study_errors.study IS 'The name of the study. Running it again replaces its rows.';
COMMENT ON COLUMN study_errors.domain IS 'The data set, or one of its categories.';
COMMENT ON COLUMN study_errors.model IS 'constant, length, svm, tfidf, han or bert.';
COMMENT ON COLUMN study_errors.votes_from IS 'The fewest votes behind a label in the range.';
COMMENT ON COLUMN study_errors.votes_to IS 'The most.';
COMMENT ON COLUMN study_errors.reviews IS 'Those in the range.';
COMMENT ON COLUMN study_errors.value IS 'The mean absolute error.';
COMMENT ON COLUMN study_errors.ci_low IS 'The low end of its 95% interval.';
COMMENT ON COLUMN study_errors.ci_high IS 'The high end.';

CREATE TABLE study_deletions (
    study VARCHAR NOT NULL,
    domain VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    effect VARCHAR NOT NULL,
    top_sentence DOUBLE NOT NULL,
    random_sentence DOUBLE NOT NULL,
    reviews BIGINT NOT NULL,
    value DOUBLE,
    ci_low DOUBLE,
    ci_high DOUBLE,
    p_value DOUBLE NOT NULL,
    p_adjusted DOUBLE NOT NULL,
    is_significant BOOLEAN NOT NULL
);
COMMENT ON TABLE study_deletions IS 'What deleting the sentence with most weight does to a prediction, beside a random one of similar length.';
COMMENT ON COLUMN study_deletions.study IS 'The name of the study. Running it again replaces its rows.';
COMMENT ON COLUMN study_deletions.domain IS 'The data set, or one of its categories.';
COMMENT ON COLUMN study_deletions.model IS 'tfidf, han or bert.';
COMMENT ON COLUMN study_deletions.effect IS 'drop, which has a sign, or change, which is its size.';
COMMENT ON COLUMN study_deletions.top_sentence IS 'The mean effect of deleting the heaviest sentence.';
COMMENT ON COLUMN study_deletions.random_sentence IS 'That of deleting the other.';
COMMENT ON COLUMN study_deletions.reviews IS 'The test reviews that have such a pair.';
COMMENT ON COLUMN study_deletions.value IS 'The first mean less the second. Faithful weights make it positive.';
COMMENT ON COLUMN study_deletions.ci_low IS 'The low end of its 95% interval.';
COMMENT ON COLUMN study_deletions.ci_high IS 'The high end.';
COMMENT ON COLUMN study_deletions.p_value IS 'Two-sided, before correction.';
COMMENT ON COLUMN study_deletions.p_adjusted IS 'After Holm''s correction within its family of tests.';
COMMENT ON COLUMN study_deletions.is_significant IS 'Whether p_adjusted is under 0.05.';
