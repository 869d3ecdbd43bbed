"""How far ahead a ranking's date may lie. It imports little, for the command line."""

from datetime import timedelta

# Enough to try out the coming month's nights, and too little for a mistyped year.
MOST_AHEAD = timedelta(days=45)
