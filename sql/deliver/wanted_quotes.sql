-- The passages that the pages in `wanted_pages` may show for a topic.
SELECT quote, language FROM page_quotes SEMI JOIN wanted_pages USING (product_id);
