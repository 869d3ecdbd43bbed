-- Scratch tables and value parsers for one reading of the sources. A value that cannot be read is NULL.
SET TimeZone = 'UTC';

CREATE MACRO written(cell) AS
    CASE WHEN lower(cell) NOT IN ('', 'null', 'nan', 'none', 'n/a', 'na', '\n') THEN cell END;

-- 1345, 1,345 and 1345.0, but not 1.345 or 1.000, which may be thousands.
CREATE MACRO count_of(cell) AS
    CASE WHEN regexp_full_match(cell, '(\d+|\d{1,3}(,\d{3})+)(\.00?)?')
        THEN try_cast(replace(cell, ',', '') AS BIGINT) END;

CREATE MACRO rating_of(cell) AS
    CASE WHEN regexp_full_match(cell, '\d{1,3}(\.\d*|,\d\d?)?')
        THEN nullif(try_cast(replace(cell, ',', '.') AS DOUBLE), 0) END;

-- Year first (UTC unless it names a zone), or Unix seconds or milliseconds.
CREATE MACRO any_time_of(cell) AS
    CASE
        WHEN regexp_full_match(cell, '\d{8}') THEN try_strptime(cell, '%Y%m%d')
        WHEN regexp_full_match(cell, '\d{9,10}(\.\d+)?') THEN epoch_ms(try_cast(try_cast(cell AS DOUBLE) * 1000 AS BIGINT))
        WHEN regexp_full_match(cell, '\d{12,13}(\.0+)?') THEN epoch_ms(try_cast(cell AS BIGINT))
        WHEN regexp_matches(cell, '^\d{4}[-/]\d\d?[-/]\d')
            THEN try(regexp_replace(cell, ' ([+-]\d\d:?\d\d)$', '\1')::TIMESTAMPTZ::TIMESTAMP)
    END;

-- Exports write 1970-01-01 or 0001-01-01 for "unknown".
CREATE MACRO plausible(moment) AS CASE WHEN moment >= TIMESTAMP '1980-01-01' THEN moment END;

CREATE MACRO is_published(cell) AS
    written(cell) IS NULL
    OR lower(cell) IN ('true', 't', 'yes', 'y', '1', '1.0', 'ok', 'published', 'approved', 'visible', 'public');

-- What is tokenized, and so what a text's key is made from.
CREATE MACRO document(title, text) AS concat_ws(chr(10), title, text);

-- Every row of every review file.
CREATE TABLE review_rows (
    file INTEGER,            -- the file's place in name order
    row_number BIGINT,       -- the row's place in its file
    problem VARCHAR,         -- why it could not be read
    row_hash UHUGEINT,       -- over every source column
    product_id VARCHAR,
    review_id VARCHAR,       -- as written, or derived
    title VARCHAR,
    text VARCHAR,
    rating DOUBLE,
    posted_at TIMESTAMP,
    votes BIGINT,
    down_votes BIGINT,
    photos VARCHAR[],
    category VARCHAR,
    unfit VARCHAR,           -- why a readable row cannot be ranked
    unreadable STRUCT(field VARCHAR, cell VARCHAR)[]  -- optional values that became NULL
);

-- Every row of every products file.
CREATE TABLE product_rows (
    file INTEGER,
    row_number BIGINT,
    problem VARCHAR,
    product_id VARCHAR,
    title VARCHAR,
    text VARCHAR,            -- the description
    photos VARCHAR[],
    category VARCHAR
);

-- Each product's bucket and split.
CREATE TABLE placement (product_id VARCHAR, bucket INTEGER, split VARCHAR);
