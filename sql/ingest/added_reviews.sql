-- The reviews that the earlier parts lack.
WITH added AS (
    SELECT
        attached.file,
        attached.row_number,
        flatten(list(own.photos ORDER BY own_row) FILTER (NOT is_reply)) AS more_photos,
        string_agg(coalesce(shown_text, text), chr(10) ORDER BY own_file, own_row) FILTER (is_reply) AS replies
    FROM attached
    JOIN contents AS own ON own.file = own_file AND own.row_number = own_row
    GROUP BY ALL
),
whole AS (
    SELECT
        origins.*, title, text, shown_title, shown_text, rating, posted_at, votes, down_votes, label, category, language,
        verified, incentivized, personal_data, reviewer, own_cells,
        CASE
            WHEN more_photos IS NULL THEN photos
            ELSE list_filter(more_photos || photos, lambda photo, place: list_position(more_photos || photos, photo) = place)
        END AS photos,
        coalesce(reply, replies) AS reply
    FROM origins
    JOIN contents USING (file, row_number)
    LEFT JOIN added USING (file, row_number)
    WHERE former_row IS NULL AND twin IS NULL
    UNION ALL BY NAME
    SELECT origins.*, twin_contents.* EXCLUDE (twin) FROM origins JOIN twin_contents USING (twin)
)
SELECT * EXCLUDE (file, row_number, key, former_row, twin, is_read) FROM whole;
