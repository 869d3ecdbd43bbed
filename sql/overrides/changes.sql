-- What following.py needs in order to find the `followed` reviews among the new rows.
CREATE TEMPORARY TABLE rows_gone AS FROM rows_before ANTI JOIN (FROM rows_now WHERE document IS NULL) USING (product_id, review_id);

CREATE TEMPORARY TABLE new_products AS SELECT DISTINCT product_id FROM rows_now ANTI JOIN rows_before USING (product_id);

-- A product that is gone, and the new one that has the most of its wordings.
CREATE TEMPORARY TABLE renamed AS
WITH vanished AS (
    SELECT DISTINCT product_id FROM followed ANTI JOIN (FROM catalogue_index WHERE reviews > 0) USING (product_id)
),
shared AS (
    SELECT old.product_id, new.product_id AS successor, count(*) AS wordings
    FROM (SELECT DISTINCT product_id, wording FROM rows_gone SEMI JOIN vanished USING (product_id)) AS old
    JOIN (SELECT DISTINCT product_id, wording FROM rows_now SEMI JOIN new_products USING (product_id)) AS new USING (wording)
    GROUP BY ALL
)
SELECT product_id, arg_max(successor, (wordings, successor)) FROM vanished LEFT JOIN shared USING (product_id) GROUP BY product_id;

CREATE TEMPORARY TABLE candidates AS
WITH arrived AS (FROM rows_now WHERE document IS NOT NULL),
-- A wording that has only moved is some other review's.
reworded AS (FROM arrived ANTI JOIN rows_gone USING (wording))
SELECT number, arrived.* FROM followed JOIN arrived USING (wording)
UNION
SELECT number, arrived.* FROM followed JOIN arrived USING (product_id, review_id)
UNION
SELECT number, reworded.* FROM followed JOIN reworded USING (product_id)
UNION
SELECT number, reworded.* FROM followed JOIN reworded USING (review_id)
UNION
SELECT number, reworded.*
FROM followed
JOIN renamed AS names(product_id, successor) USING (product_id)
JOIN reworded ON reworded.product_id = successor
UNION
-- Its product tells nothing, so its stars and its day must.
SELECT number, reworded.*
FROM followed
SEMI JOIN (
    SELECT product_id, review_id FROM rows_gone
    UNION ALL
    SELECT product_id, review_id FROM followed SEMI JOIN renamed USING (product_id)
) USING (product_id, review_id)
JOIN reworded
    ON reworded.rating IS NOT DISTINCT FROM followed.rating
    AND reworded.posted_at::DATE IS NOT DISTINCT FROM followed.posted_at::DATE;

CREATE TEMPORARY TABLE rivals AS
SELECT rows_gone.*, document_of(title, text) AS document
FROM rows_gone
JOIN reviews USING (product_id, review_id)
WHERE wording IN (SELECT wording FROM candidates) OR product_id IN (SELECT product_id FROM followed);

CREATE TEMPORARY TABLE common_wordings AS
SELECT md5(document_of(title, text))
FROM reviews
WHERE text IN (SELECT document[strpos(document, chr(10)) + 1:] FROM rivals SEMI JOIN followed USING (product_id, review_id))
GROUP BY ALL
HAVING count(*) > 1;
