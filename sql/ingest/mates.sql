-- The products that are judged again. The empty id stands for the rows that name none.
-- One with a remark counts too, since the remark names a row and a file, and the order of the rows may decide its ids.
CREATE TABLE touched AS
SELECT DISTINCT ledger_bucket, product_id FROM compared WHERE has_changed OR product_id IN (SELECT product_id FROM earlier_remarks);

-- The rows of any product that have a long text or a review of a touched one. Some stand twice.
CREATE TABLE mates (
    file INTEGER,
    row_number BIGINT,
    ledger_bucket INTEGER,
    product_id VARCHAR,
    review_id VARCHAR,
    text_hash UBIGINT,
    identity UBIGINT,
    posted_at TIMESTAMP,
    is_derived BOOLEAN,
    has_details BOOLEAN,
    unfit VARCHAR
);
