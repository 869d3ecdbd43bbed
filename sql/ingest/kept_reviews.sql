-- The reviews of the touched products that stand in an earlier part as they are.
SELECT bucket, product_id, place, former_row FROM origins WHERE former_row IS NOT NULL;
