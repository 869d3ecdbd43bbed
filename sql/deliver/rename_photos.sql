-- Gives the photos of an export the addresses in `renamed`.
UPDATE places
SET photos = listed.photos
FROM (
    SELECT product_id, display_rank, list(coalesce(shown, address) ORDER BY position) AS photos
    FROM (SELECT product_id, display_rank, unnest(photos) AS address, generate_subscripts(photos, 1) AS position FROM places)
    LEFT JOIN renamed USING (address)
    GROUP BY product_id, display_rank
) AS listed
WHERE places.product_id = listed.product_id AND places.display_rank = listed.display_rank;
