-- Replaces the changed products' photos, and gives every photo its status.
DELETE FROM photos WHERE product_id IN (FROM changed_products);

UPDATE photos
SET status = changed.status, regions = changed.regions
FROM (
    SELECT DISTINCT address, coalesce(known.status, 'not read') AS status, known.regions
    FROM photos LEFT JOIN photo_statuses AS known USING (address)
    WHERE (photos.status, photos.regions) IS DISTINCT FROM (coalesce(known.status, 'not read'), known.regions)
) AS changed
WHERE photos.address = changed.address;

INSERT INTO photos BY NAME
SELECT product_id, review_id, position, address, coalesce(status, 'not read') AS status, regions
FROM wanted_photos LEFT JOIN photo_statuses USING (address)
ORDER BY product_id, review_id NULLS FIRST, position;
