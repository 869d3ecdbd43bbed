-- What the user should know about rows that did not stop the run and are not rejects.
SELECT format(
    '{:,} values of {} could not be read and are NULL, such as "{}" in row {} of {}',
    count(*),
    value.field,
    left(arg_min(value.cell, (file, row_number)), 40),
    arg_min(row_number, (file, row_number)),
    $names[min(file) + 1]
)
FROM (
    SELECT file, row_number, unnest([
        {'field': 'rating', 'cell': CASE WHEN rating IS NULL THEN cells.rating END},
        {'field': 'posted_at', 'cell': CASE WHEN posted_at IS NULL THEN cells.posted_at END},
        {'field': 'votes', 'cell': CASE WHEN votes IS NULL THEN cells.votes END},
        {'field': 'down_votes', 'cell': CASE WHEN down_votes IS NULL THEN cells.down_votes END},
        {'field': 'label', 'cell': CASE WHEN label IS NULL THEN cells.label END},
        {'field': 'split', 'cell': CASE WHEN own_split IS NULL THEN cells.split END},
        {'field': 'published', 'cell': CASE WHEN is_published IS NULL THEN cells.published END}
    ]) AS value
    FROM kept
)
WHERE value.cell IS NOT NULL
GROUP BY value.field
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
