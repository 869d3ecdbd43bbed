"""The markers that stand in a text where a personal detail stood."""

import re

# Each has two words, because one word in square brackets would pass for BBCode.
EMAIL_ADDRESS = "[e-mail address]"
PHONE_NUMBER = "[phone number]"
CARD_NUMBER = "[card number]"
ACCOUNT_NUMBER = "[account number]"
ORDER_NUMBER = "[order number]"
TRACKING_NUMBER = "[tracking number]"

MASKS = EMAIL_ADDRESS, PHONE_NUMBER, CARD_NUMBER, ACCOUNT_NUMBER, ORDER_NUMBER, TRACKING_NUMBER
MASK = re.compile("|".join(map(re.escape, MASKS)))
