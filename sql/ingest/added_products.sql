-- The touched products as a part holds them.
SELECT bucket, product_id, title, text, photos, category, group_id FROM products;
