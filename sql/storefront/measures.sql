-- What each product's first five are like under each sort. It reads the two tables of first_five.sql.
-- A topic counts as covered if its label is in what is read of a review. review_topics would favour our page: it leaves out flagged
-- reviews and a large product's old ones, which the shop's sorts show.
WITH sized AS (
    SELECT product_id, count(*) AS reviews, avg(rating) AS stars, max(votes) > 0 AS has_votes, count(posted_at) > 0 AS has_dates
    FROM listed
    GROUP BY product_id
),
shown AS (
    SELECT
        product_id,
        sort,
        avg(rating) AS stars,
        count_if(is_junk)::DOUBLE AS junk,
        count_if(is_repeat)::DOUBLE AS repeats,
        median(as_of - posted_at::DATE)::DOUBLE AS age,
        sum(votes)::DOUBLE AS votes,
        sum(length(concat_ws(' ', title, read)))::DOUBLE AS characters,
        ' ' || lower(string_agg(concat_ws(' ', title, read), ' ')) AS said
    FROM first_five
    GROUP BY product_id, sort
),
main_topics AS (
    -- A label must start a word, except in scripts without spaces. Its plural counts too.
    SELECT
        product_id,
        if(regexp_matches(label, '\p{Han}|\p{Hiragana}|\p{Katakana}|\p{Thai}'), '', ' ')
            || regexp_replace(regexp_replace(lower(label), '[^\pL\pM\pN]+', ' ', 'g'), '(\pL{3})s$', '\1') AS stem
    FROM topics
    QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY reviews DESC, topic_id) <= $topics
),
covered AS (
    -- Taking out the punctuation is slow, and the first two cases seldom leave a need for it.
    SELECT
        product_id,
        sort,
        count_if(
            CASE
                WHEN contains(said, stem) THEN true
                WHEN NOT contains(said, split_part(trim(stem), ' ', 1)) THEN false
                ELSE contains(regexp_replace(said, '[^\pL\pM\pN ]+', ' ', 'g'), stem)
            END
        )::DOUBLE AS topics
    FROM shown
    JOIN main_topics USING (product_id)
    GROUP BY ALL
)
SELECT
    product_id, sort, reviews, coalesce(has_votes, false) AS has_votes, has_dates, sized.stars AS product_stars,
    topics, abs(shown.stars - sized.stars) AS stars, junk, repeats, age, votes, characters
FROM shown
JOIN sized USING (product_id)
LEFT JOIN covered USING (product_id, sort)
ORDER BY product_id, sort;
