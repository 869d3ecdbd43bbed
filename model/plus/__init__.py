"""premise-plus: counts, wording and stars, corrected for exposure, with PREMISE's matching on top."""
