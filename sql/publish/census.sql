-- The fields of Census in pipelines/publishing/guards.py.
SELECT
    (SELECT count(*) FROM products),
    (SELECT count(DISTINCT product_id) FROM reviews),
    (SELECT count(*) FROM reviews ANTI JOIN (FROM catalogue_index WHERE reviews > 0) USING (product_id));
