-- The other parts of the pages in whole_pages. Each table is delivered to a database as it is, except page_quotes.
CREATE TEMPORARY TABLE page_summary AS
SELECT
    product_id,
    count(*) AS reviews,
    round(avg(rating), 2) AS mean_rating,
    count(*) FILTER (rating < 1.5) AS stars_1,
    count(*) FILTER (round(rating) = 2) AS stars_2,
    count(*) FILTER (round(rating) = 3) AS stars_3,
    count(*) FILTER (round(rating) = 4) AS stars_4,
    count(*) FILTER (rating >= 4.5) AS stars_5
FROM whole_pages
GROUP BY product_id;

CREATE TEMPORARY TABLE page_highlights AS
SELECT product_id, highlights.position, topic_id, label, polarity, review_id, quote, incentivized
FROM highlights
JOIN (SELECT product_id, review_id, incentivized FROM whole_pages WHERE review_product_id = product_id) USING (product_id, review_id)
JOIN page_topics USING (product_id, topic_id);

-- What each review says on each of the page's topics: a passage with a verdict, and of a handy length.
CREATE TEMPORARY TABLE page_quotes AS
SELECT product_id, display_rank, topic_id, position, language, arg_min(quote, (polarity IS NULL, abs(length(quote) - 100), quote)) AS quote
FROM (SELECT product_id, display_rank, review_product_id, review_id, language FROM whole_pages)
JOIN (SELECT * RENAME (product_id AS review_product_id) FROM review_topics) USING (review_product_id, review_id)
JOIN page_topics USING (product_id, topic_id)
GROUP BY ALL;

CREATE TEMPORARY TABLE raised AS
SELECT product_id, display_rank, [one.topic_id FOR one IN said] AS topic_ids, [one.quote FOR one IN said] AS quotes
FROM (SELECT product_id, display_rank, list_sort(list(struct_pack(position, topic_id, quote))) AS said FROM page_quotes GROUP BY ALL);
