-- The flags of each review, as the view `flagged`.
CREATE OR REPLACE TEMPORARY VIEW flagged AS
SELECT
    product_id AS review_product_id,
    review_id,
    list(struct_pack(flag, evidence) ORDER BY flag) AS flags,
    bool_or(flag NOT IN ('duplicate', 'personal_data')) AS is_junk,
    bool_or(flag = 'duplicate') AS is_repeat
FROM review_flags
GROUP BY product_id, review_id;
