"""Invented examples that show the encoder which words can name a topic.

A multilingual encoder gives a translation nearly the same vector, so English examples serve its other languages too.
"""

# fmt: off
PROPERTIES = (
    "price", "size", "quality", "weight", "material", "design", "colour", "smell", "taste", "texture", "delivery",
    "packaging", "screen", "fabric", "plot", "service", "speed", "sound", "battery", "camera", "graphics", "story",
)
NAMES_OF_THINGS = (
    *PROPERTIES, "flavour", "instructions", "warranty", "motor", "sleeves", "lid", "wheels", "software", "characters",
    "ingredients", "dose", "room", "safety", "installation", "durability", "cleaning", "skin", "cable", "sauce",
    "engine", "zip", "menu", "paper", "temperature", "music", "levels", "fruit", "customer support", "water pressure",
    "image quality", "shelf life", "side effects", "cooking time", "metal frame",
)
OTHER_WORDS = (
    "good", "great", "bad", "love", "loves", "nice", "perfect", "terrible", "best", "better", "amazing", "cute",
    "happy", "disappointed", "favourite", "recommend", "bought", "got", "use", "used", "tried", "works", "make", "goes",
    "keep", "think", "would", "can't", "didn't", "is", "have", "very", "really", "just", "too", "well", "much", "the",
    "this", "they", "my", "you", "and", "with", "after", "because", "when", "again", "never", "two", "first", "little",
    "big", "easy", "hard", "new", "old", "thing", "stuff", "product", "item", "lot", "way", "time", "stars", "review",
    "very good", "works well", "i love", "highly recommend", "so much", "great product", "the price", "easy to",
    "good quality", "too small", "looks nice", "is great", "would buy", "first time",
    "daughter", "son", "wife", "friend", "gift", "people", "problem", "complaint", "purchase", "unit", "delicious",
    "buying", "playing", "wearing", "eating", "looking", "making", "arrived", "tasty", "fun", "years", "today",
    "hate", "hated", "dislike",
)
# fmt: on
