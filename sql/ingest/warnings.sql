-- What the user should know about rows that did not stop the run and are not rejects.
SELECT format(
    '{:,} values of {} could not be read and are NULL, such as "{}" in row {} of {}',
    count(*),
    kind,
    arg_min(detail, (source, row_number)),
    arg_min(row_number, (source, row_number)),
    min(source)
)
FROM remarks
WHERE kind NOT IN ('rejected', 'renamed')
GROUP BY kind
UNION ALL
SELECT format(
    '{:,} reviews have an id like "{}": a spreadsheet or a float has changed it. Export the ids as text',
    sum(rounded_ids)::BIGINT,
    min(rounded_id)
)
FROM product_index
HAVING sum(rounded_ids) > 0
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
    count(*),
    min(product_id)
)
FROM product_index
WHERE described_digest IS NULL
HAVING count(*) > 0 AND len($product_names) > 0
ORDER BY 1;
