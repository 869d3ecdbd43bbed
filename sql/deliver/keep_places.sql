-- Keeps the rows of an export, which a delivery reads several times.
CREATE TEMPORARY TABLE places AS FROM chosen;
