-- Values as people write them. One that cannot be read is NULL.
-- Each \pL takes DuckDB milliseconds to compile, and a macro copies its argument wherever it uses it.
-- list_transform([x], lambda ...)[1] gives x a name without copying it.
SET TimeZone = 'UTC';

CREATE MACRO written(cell) AS
    CASE WHEN lower(cell) NOT IN ('', 'null', 'nan', 'nat', 'none', 'n/a', 'na', '#n/a', '\n', '-') THEN cell END;

-- 1345, 1,345, 1 345, 1345.0 and 1.3k, but not 1.345, which may be no count at all.
CREATE MACRO count_of(cell) AS
    list_transform([cell], lambda digits: CASE
        WHEN regexp_full_match(digits, '(\d+|\d{1,3}([,\pZ''’]\d{3})+)(\.00?)?')
            THEN try_cast(regexp_replace(digits, '[,\pZ''’]', '', 'g') AS BIGINT)
        WHEN regexp_full_match(digits, '\d(\.\d+)?[eE]\+0\d') THEN try_cast(try_cast(digits AS DOUBLE) AS BIGINT)
        WHEN regexp_full_match(digits, '\d+,00?') THEN try_cast(split_part(digits, ',', 1) AS BIGINT)
        WHEN regexp_full_match(digits, '(?i)\d{1,3}(\.\d)? ?k') THEN try_cast(try_cast(rtrim(digits, 'kK ') AS DOUBLE) * 1000 AS BIGINT)
    END)[1];

-- [3, 5], 3/5 and "3 of 5 people found this helpful": the helpful votes, and all votes.
CREATE MACRO vote_pair(cell) AS
    regexp_extract(
        cell,
        '(?i)^[\[(]"?(\d+)"?,\s*"?(\d+)"?[\])]$|^([\d,]+)\s*(?:/|of|out of)\s*([\d,]+)(?:$|\s+\pL)',
        ['up', 'total', 'up_in_words', 'total_in_words']
    );

CREATE MACRO votes_of(cell) AS
    coalesce(
        count_of(cell),
        list_transform([vote_pair(cell)], lambda pair: count_of(pair.up || pair.up_in_words))[1],
        CASE
            WHEN regexp_matches(cell, '(?i)^(one|a) (person|customer|user) found') THEN 1
            WHEN regexp_matches(cell, '(?i)^no ?(one|body) (has )?found|^helpful\??$') THEN 0
            -- Beside words such as "people", a number is whole, so a point in it parts thousands.
            ELSE count_of(replace(regexp_extract(
                cell,
                '(?i)^(?:(?:helpful|useful|likes?|yes)\W*)?(\d+|\d{1,3}(?:[,.]\d{3})+)(?:\)|[\s\xa0]+(?:people|person|customers?|users?|votes?|likes?|found|helpful|orang)\pL*\b.*)$',
                1
            ), '.', ','))
        END
    );

CREATE MACRO total_votes_of(cell) AS
    list_transform([vote_pair(cell)], lambda pair: count_of(pair.total || pair.total_in_words))[1];

CREATE MACRO number_of(cell) AS try_cast(replace(cell, ',', '.') AS DOUBLE);

-- A rating that does not say its scale: 4, 4.5 or 4,5. Zero means "not rated".
CREATE MACRO bare_rating_of(cell) AS
    CASE WHEN regexp_full_match(cell, '\d{1,3}(\.\d*|,\d\d?)?([eE]\+0[0-2])?') THEN nullif(number_of(cell), 0) END;

CREATE MACRO is_zero(cell) AS regexp_full_match(cell, '0([.,]0*)?');

CREATE MACRO rating_pair(cell) AS
    regexp_extract(
        cell,
        '(?i)^(?:[^\d.,]+ )?(\d+(?:[.,]\d+)?)\s*(?:[^\d\s]+ )?(?:/|out of|of|von|van|van de|sur|de|su|dari|av|af|z|na|из)\s*(5|10|100)(?:[.,]0)?(?:$|\s+\pL)',
        ['given', 'scale']
    );

-- A rating that says its scale, out of 5: "4.0 out of 5 stars", 8/10, 80%, "4 stars", ★★★★☆, or a thumb.
CREATE MACRO stated_rating_of(cell) AS
    CASE
        WHEN regexp_full_match(cell, '[\d.,]+') THEN NULL
        WHEN rating_pair(cell).scale <> ''
            THEN list_transform([rating_pair(cell)], lambda pair: 5 * number_of(pair.given) / number_of(pair.scale))[1]
        WHEN regexp_full_match(cell, '\d+ ?%') THEN number_of(rtrim(cell, ' %')) / 20
        WHEN regexp_full_match(cell, '(?i)\d([.,]\d)?[ -]?(stars?( rating)?|★|sterne?n?|étoiles?|estrel+as?|stelle|bintang|星|점)')
            THEN number_of(regexp_extract(cell, '[\d.,]+'))
        WHEN regexp_full_match(cell, '5つ星のうち\d(\.\d)?') THEN number_of(cell[8:])
        WHEN regexp_full_match(cell, '.*\bbubble_[1-5][05]') THEN number_of(right(cell, 2)) / 10
        WHEN regexp_full_match(cell, '[★⭐\x{fe0f}]+☆*') THEN length(regexp_replace(cell, '[^★⭐]', '', 'g'))
        WHEN cell IN ('ONE', 'TWO', 'THREE', 'FOUR', 'FIVE') THEN list_position(['ONE', 'TWO', 'THREE', 'FOUR', 'FIVE'], cell)
        WHEN lower(cell) IN ('true', 'recommended') THEN 5
        WHEN lower(cell) IN ('false', 'not recommended') THEN 1
    END;

-- Exports write 1970-01-01 or 0001-01-01 for "unknown". Python cannot hold a year after 9999.
CREATE MACRO plausible(moment) AS CASE WHEN moment BETWEEN TIMESTAMP '1980-01-01' AND TIMESTAMP '9999-12-31 23:59:59.999999' THEN moment END;

CREATE MACRO clock_of(cell) AS
    coalesce(
        try_strptime(
            upper(regexp_extract(cell, '(?i)\d\d?:\d\d(:\d\d)?( ?[ap]m)?')),
            ['%H:%M:%S', '%H:%M', '%I:%M:%S %p', '%I:%M %p', '%I:%M:%S%p', '%I:%M%p']
        )::TIME,
        TIME '00:00'
    );

-- "Reviewed in India on 25th December, 2025 at 10:30" becomes "25 Dec 2025".
CREATE MACRO date_words(cell) AS
    trim(regexp_replace(
        regexp_replace(
            regexp_replace(
                cell,
                '(?i)^.*\bon\s|^(reviewed|posted):?\s|\b(mon|tue|wed|thu|fri|sat|sun)\pL*|(\sat)?\s\d\d?:\d\d(:\d\d)?( ?[ap]m)?( ?(utc|gmt|[+-]00:?00))*',
                ' ',
                'g'
            ),
            '(?i)(\d)(?:st|nd|rd|th)\b|([a-z]{3})\pL*',
            '\1\2',
            'g'
        ),
        '[\s,./-]+',
        ' ',
        'g'
    ));

-- A date as machines write it. It is UTC unless it has an offset.
CREATE MACRO machine_time_of(cell) AS
    plausible(CASE
        WHEN regexp_matches(cell, '^\d{4}[-/]\d\d?[-/]\d')
            THEN try(regexp_replace(cell, ' ([+-]\d\d:?\d\d)$| [A-Z]{3,4}$', '\1')::TIMESTAMPTZ::TIMESTAMP)
        WHEN regexp_full_match(cell, '\d{8}') THEN try_strptime(cell, '%Y%m%d')
        WHEN regexp_full_match(cell, '\d{9,10}(\.\d+)?') THEN epoch_ms(try_cast(try_cast(cell AS DOUBLE) * 1000 AS BIGINT))
        WHEN regexp_full_match(cell, '\d{12,13}(\.0+)?') THEN epoch_ms(try_cast(cell AS BIGINT))
    END);

-- Any other date that can be read only one way.
CREATE MACRO written_time_of(cell) AS
    plausible(CASE
        WHEN regexp_full_match(cell, '[^ ,.-]{3,9}[ ,.-]+\d{4}') AND regexp_matches(cell, '^\pL+[ ,.-]')
            THEN try_strptime(date_words(cell), '%b %Y')
        WHEN regexp_matches(cell, '^\d{4}(\.|年|년)')
            THEN try_strptime(trim(regexp_replace(split_part(cell, ' ', 1), '\D+', ' ', 'g')), '%Y %m %d') + clock_of(cell)::VARCHAR::INTERVAL
        WHEN regexp_full_match(cell, '\d\d? \d\d?, \d{4}') THEN try_strptime(cell, '%m %d, %Y')  -- Amazon's reviewTime
        -- A spreadsheet's day number, from 1982 to 2064.
        WHEN regexp_full_match(cell, '[345]\d{4}(\.\d+)?')
            THEN TIMESTAMP '1899-12-30' + to_seconds(round(try_cast(cell AS DOUBLE) * 86400))
        WHEN regexp_full_match(cell, '\d{4}-\d\d') THEN try_strptime(cell, '%Y-%m')
        WHEN regexp_matches(cell, '[A-Za-z]{3}')
            THEN try_strptime(date_words(cell), ['%d %b %y', '%d %b %Y', '%b %d %y', '%b %d %Y', '%Y %b %d'])::DATE + clock_of(cell)
    END);

-- Whether corrected_times.sql may read it otherwise. Those macros are slow to make, so most runs do without.
CREATE MACRO may_be_corrected(cell) AS regexp_matches(cell, '[|·•;]|\d:\d\d(\.\d+)?( ?[AaPp][Mm])? ([A-Z]{2,4}|[+-]\d)');

-- 13/02/2024 or 2-13-24, with any time. Which way round is decided for the whole column.
CREATE MACRO numeric_date(cell) AS
    regexp_replace(
        regexp_extract(cell, '(?i)^(\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d))(?:$|,? (?:at )?\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?(?: utc)?$)', 1),
        '\D',
        ' ',
        'g'
    );
CREATE MACRO day_first(cell) AS
    CASE WHEN regexp_matches(cell, '^\d\d?[-/.]')
        THEN plausible(try_strptime(numeric_date(cell), ['%d %m %y', '%d %m %Y'])::DATE + clock_of(cell)) END;
CREATE MACRO month_first(cell) AS
    CASE WHEN regexp_matches(cell, '^\d\d?[-/.]')
        THEN plausible(try_strptime(numeric_date(cell), ['%m %d %y', '%m %d %Y'])::DATE + clock_of(cell)) END;

CREATE MACRO verified_of(cell) AS
    CASE
        WHEN regexp_matches(cell, '(?i)^(false|f|no|n|0|0\.0)$|^(un|not?|non)[ _-]?(yet[ _-])?(verif|confirm|certif)') THEN false
        WHEN regexp_matches(cell, '(?i)^(true|t|yes|y|1|1\.0|buyer)$|^(verified|certified|confirmed)') THEN true
    END;

-- Under a name such as `incentive`, a cell may say what the reviewer got.
CREATE MACRO incentivized_of(cell) AS
    written(cell) IS NOT NULL
    AND NOT regexp_matches(cell, '(?i)^(false|f|n|0|0\.0|\[\]|\{\}|nein|nee|não|нет|否|organic|unknown)$|^(not?|non)\b|^(not|non|un)[_-]?(incent|spons|paid)');

-- Tables write these for a product that has no variants.
CREATE MACRO group_of(cell) AS
    CASE WHEN NOT regexp_full_match(cell, '(?i)[0.-]+|-1(\.0)?|false|undefined|default') THEN written(cell) END;

CREATE MACRO split_of(cell) AS
    CASE
        WHEN lower(cell) IN ('train', 'dev', 'test') THEN lower(cell)
        WHEN lower(cell) IN ('val', 'valid', 'validation') THEN 'dev'
    END;
