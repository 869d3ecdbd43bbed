-- One part of the catalogue's reviews.
INSERT INTO reviews BY NAME
SELECT product_id, review_id, title, text, rating, posted_at, votes, down_votes, label, split FROM incoming;
