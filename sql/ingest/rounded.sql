CREATE MACRO is_rounded(id) AS regexp_full_match(id, '\d([.,]\d+)?[eE]\+\d\d');
