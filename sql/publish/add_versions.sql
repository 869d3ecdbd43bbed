-- One work item's groups become new versions of the run, with their pages, stars and metrics.
CREATE OR REPLACE TEMPORARY TABLE numbered AS
WITH named AS (SELECT product_id, ranking_key AS basis, min(product_id) OVER (PARTITION BY ranking_key) AS first_id FROM ranked_products)
SELECT product_id, basis, (SELECT coalesce(max(version), 0) FROM stored_versions) + dense_rank() OVER (ORDER BY first_id) AS version
FROM named;

INSERT INTO stored_versions BY NAME
WITH validity AS (
    SELECT version, max(day) FILTER (day < as_of) + 1 AS valid_from, min(day) FILTER (day >= as_of) AS valid_to
    FROM incoming_last_new_days JOIN numbered USING (product_id), this_run
    GROUP BY version
),
counted AS (
    SELECT version, basis, count(flags) AS flagged FROM incoming_ranks JOIN numbered USING (product_id) GROUP BY version, basis
)
SELECT version, if(is_complete, basis, NULL) AS basis, valid_from, valid_to, has_quotes, flagged
FROM counted LEFT JOIN validity USING (version), item
ORDER BY version;

INSERT INTO stored_runs SELECT DISTINCT run_id, version, false FROM numbered, this_run ORDER BY version;

INSERT INTO stored_places BY NAME
SELECT version, incoming_places.*
FROM incoming_places JOIN numbered USING (product_id)
ORDER BY version, product_id, language NULLS FIRST, position;

-- The stars of each product's reviews, beside those of the five that are shown first.
INSERT INTO stored_stars BY NAME
WITH counted AS (
    SELECT
        version,
        product_id,
        if(rating IS NULL, NULL, greatest(1, round(rating)))::INTEGER AS stars,
        count(*) AS reviews,
        count_if(display_rank <= 5 AND NOT is_hidden) AS top_five,
        count_if(is_hidden) AS hidden
    FROM incoming_ranks JOIN numbered USING (product_id)
    GROUP BY ALL
)
SELECT *, reviews / sum(reviews) OVER rated AS share, top_five / nullif(sum(top_five) OVER rated, 0) AS top_five_share
FROM counted
WINDOW rated AS (PARTITION BY product_id, stars IS NULL)
ORDER BY version, product_id, stars;

INSERT INTO stored_metrics BY NAME
SELECT version, product_id, metric, value, split, length, random
FROM incoming_metrics JOIN numbered USING (product_id)
ORDER BY version, product_id, metric;
