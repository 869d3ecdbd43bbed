-- The rows of an export, with the shop's own columns of each review as the list `cells`.
SELECT exported.*, own_cells.cells
FROM exported
LEFT JOIN own_cells ON own_cells.product_id = exported.review_product_id AND own_cells.review_id = exported.review_id;
