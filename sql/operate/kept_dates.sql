-- The dates that still have their ranking.
SELECT DISTINCT as_of FROM ranked_reviews SEMI JOIN runs USING (run_id) ORDER BY as_of;
