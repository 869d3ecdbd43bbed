-- Frees the tables of one comparison.
DROP TABLE rows_before;
DROP TABLE rows_now;
DROP TABLE rows_gone;
DROP TABLE new_products;
DROP TABLE renamed;
DROP TABLE candidates;
DROP TABLE rivals;
DROP TABLE common_wordings;
