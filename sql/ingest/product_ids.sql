-- Every product that has a review or a row of its own, with its group. The products file knows the group best.
WITH reviewed AS (
    SELECT verdicts.product_id, min(group_id) AS group_id
    FROM verdicts
    JOIN read_rows USING (file, row_number)
    WHERE reason IS NULL
    GROUP BY verdicts.product_id
),
described AS (
    SELECT product_id, arg_max(group_id, (file, row_number)) AS group_id
    FROM product_rows
    WHERE problem IS NULL
    GROUP BY product_id
)
SELECT product_id, coalesce(described.group_id, reviewed.group_id) FROM reviewed FULL JOIN described USING (product_id);
