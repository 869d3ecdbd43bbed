-- What tells news from history, before the warehouse follows the sources. `alerted` holds tonight's evidence.
CREATE OR REPLACE TEMPORARY TABLE arrivals AS
FROM alerted ANTI JOIN reviews USING (product_id, review_id)
WHERE product_id IN (SELECT product_id FROM products);

CREATE OR REPLACE TEMPORARY TABLE earlier_rises AS SELECT DISTINCT product_id, label FROM complaint_alerts WHERE kind = 'rising';
