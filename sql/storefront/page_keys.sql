-- For each of the $products, a hash of all that its page's measures depend on, apart from the date.
-- It is NULL if the ranking has no basis. A control's page is left out, since it is not measured.
WITH ranked AS (
    SELECT DISTINCT product_id, basis, is_quoted
    FROM stored_runs JOIN stored_versions USING (version) JOIN stored_stars USING (version)
    WHERE run_id = $run_id
),
hidden AS (
    SELECT product_id, list(review_id ORDER BY review_id) AS review_ids FROM review_overrides WHERE action = 'hide' GROUP BY product_id
),
members AS (
    SELECT
        product_id,
        coalesce('group ' || group_id, 'product ' || product_id) AS page,
        json_array(product_id, digest, hex(basis), is_quoted, review_ids)::VARCHAR AS facts,
        digest IS NOT NULL AND (basis IS NOT NULL OR ranked.product_id IS NULL) AS is_known
    FROM products
    LEFT JOIN stored_digests USING (product_id)
    LEFT JOIN ranked USING (product_id)
    LEFT JOIN hidden USING (product_id)
),
pages AS (
    SELECT page, if(bool_and(is_known), md5($method || string_agg(facts, ' ' ORDER BY product_id)), NULL) AS key
    FROM members
    GROUP BY page
)
SELECT product_id, key
FROM members
JOIN pages USING (page)
ANTI JOIN (FROM product_arms WHERE run_id = $run_id AND arm = 'control') USING (product_id)
WHERE product_id IN (SELECT unnest($products::VARCHAR[]));
