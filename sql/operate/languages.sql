-- The languages of the reviews, the commonest first.
SELECT language FROM reviews WHERE language IS NOT NULL GROUP BY language ORDER BY count(*) DESC, language;
