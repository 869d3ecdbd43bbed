CREATE MACRO is_rounded(id) AS regexp_full_match(id, '\d([.,]\d+)?[eE]\+\d\d');

-- pandas also writes 1001 as 1001.0, once one id of the column is missing. Ids are never changed, so this only warns.
CREATE MACRO if_a_float(id) AS CASE WHEN is_rounded(id) OR regexp_full_match(id, '\d+\.0') THEN id END;
