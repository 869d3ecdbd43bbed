-- A review's words as one text. Its `wording` is the md5 of that.
CREATE OR REPLACE TEMPORARY MACRO document_of(title, text) AS concat(title, chr(10), text);
