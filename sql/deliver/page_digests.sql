-- A hash of all that each product's files are made of, and the photos of its reviews.
SELECT product_id, md5(head || digest), coalesce(addresses, [])
FROM page_heads
JOIN (SELECT product_id, bit_xor(md5_number(review))::VARCHAR AS digest FROM page_reviews GROUP BY product_id) USING (product_id)
LEFT JOIN (
    SELECT product_id, list(address ORDER BY address) AS addresses
    FROM (SELECT product_id, unnest(photos) AS address FROM whole_pages)
    GROUP BY product_id
) USING (product_id)
ORDER BY product_id;
