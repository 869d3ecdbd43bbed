"""Invented examples that show the encoder what an opinion is, and which words can name a topic.

A multilingual encoder gives a translation nearly the same vector, so English examples serve its other languages too.
"""

# Each pair differs in little but its verdict.
PRAISE_AND_COMPLAINT = (
    ("I love it.", "I hate it."),
    ("This is an excellent product.", "This is a terrible product."),
    ("I would recommend it to anyone.", "I would not recommend it to anyone."),
    ("I am very happy with it.", "I am very disappointed with it."),
    ("It works perfectly.", "It does not work."),
    ("It is well made and has lasted for years.", "It is badly made and broke within weeks."),
    ("It is worth the money.", "It is a waste of money."),
    ("It is easy to use.", "It is hard to use."),
    ("The taste is delicious.", "The taste is disgusting."),
    ("The fit is just right.", "The fit is far too tight."),
    ("The story is gripping and fun.", "The story is dull and annoying."),
    ("The colour looks beautiful.", "The colour looks ugly."),
    ("The staff were quick and helpful.", "The staff were slow and rude."),
    ("I have had no problems with it.", "I have had many problems with it."),
    ("It is gentle on my skin.", "It irritates my skin."),
    ("The picture is sharp and clear.", "The picture is blurry and poor."),
)
# These tell of the reviewer, and give no verdict on the product.
BACKGROUND = (
    "I bought this for my daughter last month.",
    "I ordered it on Monday.",
    "I have been looking for one of these for a while.",
    "We use it at home and at work.",
    "I read the other reviews before I decided to try it.",
    "My old one was from another brand.",
    "Here is what happened next.",
    "I saw it in the shop and picked it up.",
    "Let me start by saying a few things about myself.",
    "I will update this review later.",
    "What else is there to say?",
    "My husband and I travel a lot.",
    "I have played for about ten hours so far.",
    "Then I opened the box and took it out.",
)
# These give a verdict, and no reason for it.
BARE_VERDICTS = (
    "I love it!",
    "Great product.",
    "Five stars.",
    "Highly recommended.",
    "This is the best one ever.",
    "It is my favourite.",
    "I will buy it again.",
    "Thank you so much!",
    "Overall it is pretty good.",
    "Do not buy this.",
    "Very disappointed.",
    "This is the worst thing I have ever bought.",
    "It is okay, nothing special.",
)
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
