-- The reviews of the pages in `wanted_pages` that raise a topic, and of which an excerpt may leave something out for a reason.
SELECT product_id, display_rank, concat_ws(chr(10), title, text) AS text, language
FROM whole_pages
SEMI JOIN wanted_pages USING (product_id)
SEMI JOIN raised USING (product_id, display_rank)
WHERE excerpt IS DISTINCT FROM text;
