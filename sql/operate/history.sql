-- Every run, the last to finish first, with how many of its rejects were to be expected, and its NDCG@5 for each split.
WITH expected AS (
    SELECT run_id, count(*) FILTER (list_contains($expected, split_part(reason, ':', 1))) AS expected_rejects
    FROM rejects
    GROUP BY run_id
),
figures AS (
    SELECT run_id, list({'split': split, 'value': value}) AS ndcg
    FROM metrics
    JOIN runs USING (run_id, ranker)
    WHERE metric = 'ndcg@5'
    GROUP BY run_id
)
SELECT * FROM runs LEFT JOIN expected USING (run_id) LEFT JOIN figures USING (run_id) ORDER BY finished_at DESC;
