-- Reads each distinct cell once.
INSERT INTO corrections SELECT cell, corrected_time_of(cell) FROM (SELECT DISTINCT zoned_cell AS cell FROM read_rows);
