-- Stores and returns how many of the run's reviews are hidden, for each star rating.
INSERT INTO hidden_counts BY NAME
SELECT as_of, run_id, stars, sum(hidden) AS hidden, sum(reviews) AS reviews FROM hidden_tally, this_run GROUP BY ALL;

SELECT stars, hidden, reviews FROM hidden_counts SEMI JOIN this_run USING (run_id) ORDER BY stars;
