-- The share of critical reviews among all and among the top five, as a mean over the products that have more than five.
WITH critical AS (
    SELECT sum(if(stars <= 2, share, 0)) AS overall, sum(if(stars <= 2, top_five_share, 0)) AS on_top
    FROM star_mix JOIN this_run USING (run_id)
    GROUP BY product_id
    HAVING sum(reviews) > 5 AND sum(top_five) > 0
)
SELECT avg(overall), avg(on_top) FROM critical HAVING count(*) > 0;
