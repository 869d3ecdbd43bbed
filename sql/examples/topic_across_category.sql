-- One topic in every product of a category, the most complaints first.
-- To choose them: SET VARIABLE topic = 'price'; SET VARIABLE category = 'Kettles';
-- Without that, it shows the topic that most reviews raise, in every category that has it.
SELECT category, product_id, title, label, reviews, reviews_read, pros, cons, round(mean_rating, 2) AS mean_rating
FROM topics
JOIN products USING (product_id)
WHERE topic_id = coalesce(
        lower(getvariable('topic')::VARCHAR),
        (SELECT topic_id FROM topics GROUP BY topic_id ORDER BY sum(reviews) DESC, topic_id LIMIT 1)
    )
    AND category IS NOT DISTINCT FROM coalesce(getvariable('category')::VARCHAR, category)
ORDER BY category, cons DESC, product_id;
