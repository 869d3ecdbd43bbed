-- Keeps the rows of an export, which a delivery reads several times.
CREATE OR REPLACE TEMPORARY TABLE places AS FROM chosen WHERE display_rank <= $top;
