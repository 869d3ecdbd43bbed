-- The photos of an export that are absolute paths.
SELECT DISTINCT address FROM (SELECT unnest(photos) AS address FROM places) WHERE address LIKE '/%' AND address NOT LIKE '//%';
