-- What the user should know about rows that did not stop the run and are not rejects.
SELECT format(
    '{:,} values of {} could not be read and are NULL, such as "{}" in row {} of {}',
    count(*),
    value.field,
    left(arg_min(value.cell, (file, row_number)), 40),
    arg_min(row_number, (file, row_number)),
    $names[min(file) + 1]
)
FROM (SELECT file, row_number, unnest(unreadable) AS value FROM kept)
GROUP BY value.field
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
