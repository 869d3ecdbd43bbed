-- Removes what the run in `this_run` replaces: its date, and the runs that are not among the `surviving_runs`.
DELETE FROM vote_history WHERE EXISTS (FROM runs, this_run WHERE runs.is_synthetic AND NOT this_run.is_synthetic);

DELETE FROM runs
USING this_run
WHERE runs.as_of = this_run.as_of OR runs.run_id = this_run.run_id OR runs.run_id NOT IN (FROM surviving_runs);
