-- One bucket of the table `reviews` or `products`, in its stored order.
SELECT * EXCLUDE (bucket) FROM query_table($table) WHERE bucket = $bucket;
