-- The excerpts of one work item's new versions.
INSERT INTO stored_excerpts BY NAME
SELECT version, incoming_excerpts.*
FROM incoming_excerpts JOIN numbered USING (product_id)
ORDER BY version, product_id, review_id, page_id, language;
