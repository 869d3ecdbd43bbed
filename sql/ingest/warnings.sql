-- What the user should know about rows that did not stop the run and are not rejects.
SELECT format(
    '{:,} values of {} could not be read and are NULL, such as "{}" in row {} of {}',
    count(*),
    field,
    left(arg_min(cell, (file, row_number)), 40),
    arg_min(row_number, (file, row_number)),
    $names[min(file) + 1]
)
FROM (
    UNPIVOT (
        SELECT
            file,
            row_number,
            CASE WHEN rating IS NULL THEN rating_cell END AS rating,
            CASE WHEN posted_at IS NULL THEN time_cell END AS posted_at,
            CASE WHEN votes IS NULL THEN votes_cell END AS votes,
            CASE WHEN down_votes IS NULL THEN down_votes_cell END AS down_votes,
            CASE WHEN label IS NULL THEN label_cell END AS label,
            CASE WHEN own_split IS NULL THEN split_cell END AS split,
            CASE WHEN is_published IS NULL THEN published_cell END AS published
        FROM kept
    ) ON rating, posted_at, votes, down_votes, label, split, published INTO NAME field VALUE cell
)
WHERE written(cell) IS NOT NULL
GROUP BY field
UNION ALL
SELECT format(
    '{:,} reviews have an id like "{}": a spreadsheet or a float has rounded it. Export the ids as text',
    count(*),
    min(CASE WHEN is_rounded(product_id) THEN product_id ELSE review_id END)
)
FROM reviews
WHERE is_rounded(product_id) OR is_rounded(review_id)
HAVING count(*) > 0
UNION ALL
SELECT format(
    '{:,} product rows were skipped, such as row {} of {} ({})',
    count(*),
    arg_min(row_number, (file, row_number)),
    $product_names[min(file) + 1],
    arg_min(problem, (file, row_number))
)
FROM product_rows
WHERE problem IS NOT NULL
HAVING count(*) > 0
UNION ALL
SELECT format(
    '{:,} reviewed products, such as "{}", are not in the products file; they are ranked without a description',
    count(DISTINCT product_id),
    min(product_id)
)
FROM reviews
ANTI JOIN product_rows USING (product_id)
HAVING count(*) > 0 AND len($product_names) > 0
ORDER BY 1;
