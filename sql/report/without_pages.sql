-- Stands in for the tables that a warehouse gets when it is migrated.
CREATE TEMPORARY TABLE review_overrides (product_id VARCHAR, review_id VARCHAR, action VARCHAR);
CREATE TEMPORARY TABLE page_places (as_of DATE, product_id VARCHAR, language VARCHAR, position INTEGER, reason VARCHAR);
