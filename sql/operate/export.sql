-- The first places of each product's page on a date. A review that is hidden or has left the sources since makes way.
WITH named AS (SELECT unnest($products::VARCHAR[]) AS product_id),
with_variants AS (
    FROM named
    UNION
    SELECT variant.product_id FROM named JOIN products USING (product_id) JOIN products AS variant USING (group_id)
),
-- Asking by rowid reads no other product's excerpts.
own_excerpts AS NOT MATERIALIZED (
    FROM stored_excerpts
    WHERE $products::VARCHAR[] IS NULL
        OR rowid IN (SELECT stored_excerpts.rowid FROM stored_excerpts SEMI JOIN with_variants USING (product_id))
),
flagged AS (SELECT product_id, review_id, list(DISTINCT flag ORDER BY flag) AS flags FROM review_flags GROUP BY ALL),
shown AS (
    SELECT
        ranked_reviews.* RENAME (product_id AS review_product_id),
        language,
        coalesce(flags, []) AS flags,
        -- A flag can be false, and must not silence a critic. Without stars, any review may be one.
        list_has_any(flags, $junk::VARCHAR[]) AND rating > 3 AS is_junk
    FROM ranked_reviews
    JOIN reviews USING (product_id, review_id)
    LEFT JOIN flagged USING (product_id, review_id)
    ANTI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id)
    WHERE as_of = $as_of AND ($products::VARCHAR[] IS NULL OR product_id IN (FROM with_variants))
),
-- A page has its product's reviews and those of its variants. Copies of one review share a group_rank.
offered AS (
    SELECT review_product_id AS product_id, * FROM shown
    UNION ALL
    SELECT products.product_id, shown.*
    FROM shown
    JOIN products USING (group_id)
    WHERE products.product_id <> review_product_id
),
-- Without $products, every page is exported.
wanted AS (
    SELECT offered.*, coalesce(arm, 'ranked') AS arm
    FROM offered
    LEFT JOIN product_arms USING (as_of, product_id)
    WHERE $products::VARCHAR[] IS NULL OR product_id IN (FROM named)
),
-- A product has a page for a language only where that differs from its default page.
first_places AS (
    SELECT product_id, review_product_id, review_id, position, reason, coalesce(language, '') AS page_language
    FROM page_places
    WHERE as_of = $as_of AND (language IS NULL OR language = $language)
    QUALIFY rank() OVER (PARTITION BY product_id ORDER BY language NULLS LAST) = 1
),
distinct_reviews AS (
    FROM wanted
    LEFT JOIN first_places USING (product_id, review_product_id, review_id)
    QUALIFY row_number() OVER (
        PARTITION BY product_id, group_id, coalesce(group_rank, display_rank)
        ORDER BY position NULLS LAST, review_product_id <> product_id, review_product_id
    ) = 1
),
placed AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY product_id
            ORDER BY
                position NULLS LAST,
                -- A control's page is in the shop's own sort, which knows neither flags nor languages.
                is_held_back AND arm <> 'control',
                NOT coalesce(language = $language, false) AND arm <> 'control',
                coalesce(group_rank, display_rank),
                review_product_id
        )::INTEGER AS place
    FROM distinct_reviews
    WHERE is_junk IS NOT TRUE OR reason = 'pinned' OR arm = 'control'
    QUALIFY place <= $top
),
-- Only the greatest date has excerpts. Those of a page's first five were made together, for that page.
excerpts AS NOT MATERIALIZED (SELECT own_excerpts.*, as_of FROM runs JOIN stored_runs USING (run_id) JOIN own_excerpts USING (version) WHERE is_quoted),
pictured AS (
    SELECT product_id, review_id, list(address ORDER BY position) AS addresses
    FROM photos
    WHERE status NOT IN ('missing', 'not an image', 'not a valid URL', 'HTTP 404', 'HTTP 410', 'refused: not http or https')
    GROUP BY product_id, review_id
)
SELECT
    placed.as_of, placed.product_id, placed.review_id, place AS display_rank, rank, score,
    title, text, rating, posted_at, votes, down_votes,
    review_product_id,
    reason AS display_reason,
    reviews.language,
    verified,
    reply,
    coalesce(pictured.addresses, []) AS photos,
    arm,
    coalesce(incentivized, false) AS incentivized,
    flags,
    coalesce(on_top.excerpt, alone.excerpt) AS excerpt
FROM placed
JOIN reviews ON reviews.product_id = review_product_id AND reviews.review_id = placed.review_id
LEFT JOIN (FROM excerpts WHERE page_id IS NOT NULL) AS on_top
    ON on_top.as_of = placed.as_of
    AND on_top.page_id = placed.product_id
    AND coalesce(on_top.language, '') = page_language
    AND on_top.product_id = review_product_id
    AND on_top.review_id = placed.review_id
LEFT JOIN (FROM excerpts WHERE page_id IS NULL) AS alone ON alone.product_id = review_product_id AND alone.review_id = placed.review_id
LEFT JOIN pictured ON pictured.product_id = review_product_id AND pictured.review_id = placed.review_id;
