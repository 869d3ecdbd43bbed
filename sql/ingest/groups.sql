-- Every touched product that has a review or a row of its own, with its group. The products file knows the group best.
-- A column that varies within a product is some other group, such as the customer's. So the latest row's group holds
-- only if the product's rows of that file agree.
WITH latest AS (FROM kept QUALIFY file = max(file) FILTER (group_id IS NOT NULL) OVER (PARTITION BY product_id)),
agreed AS (SELECT product_id, min(group_id) AS group_id FROM latest GROUP BY product_id HAVING min(group_id) = max(group_id)),
reviewed AS (FROM (SELECT DISTINCT product_id FROM kept) LEFT JOIN agreed USING (product_id)),
own AS (SELECT product_id, described_group AS group_id FROM described)
SELECT product_id, coalesce(own.group_id, reviewed.group_id) FROM reviewed FULL JOIN own USING (product_id);
