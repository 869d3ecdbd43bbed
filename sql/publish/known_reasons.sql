-- The published reasons that still hold. Equal reviews share a basis, and one of them serves.
SELECT DISTINCT ON (basis, position) basis, position, reason, contribution, evidence
FROM reasons
SEMI JOIN wanted USING (basis)
ORDER BY basis, position, product_id, review_id;
