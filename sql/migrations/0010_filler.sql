COMMENT ON COLUMN review_flags.flag IS 'gibberish, scrambled, repetition, advert, off_topic, filler, form_tags, delivery_only, unrelated_photo, duplicate or personal_data.';
