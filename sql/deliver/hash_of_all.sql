-- A hash of all the rows without their date, and their number.
SELECT coalesce(bit_xor(md5_number(to_json(place)::VARCHAR)), 0)::VARCHAR, count(*)
FROM (SELECT * EXCLUDE (as_of) FROM places) AS place;
