"""Invented sentences that show the encoder what each kind of passage is like.

A multilingual encoder gives a translation nearly the same vector, so English examples serve its other languages too.
"""

ADVERTS = (
    "Visit our website today for the lowest prices and huge discounts.",
    "Use my promo code at checkout to get fifty percent off your order.",
    "Click the link to claim your free gift card before the offer ends.",
    "Earn thousands of dollars a week working from home, no experience needed.",
    "Message me on WhatsApp or Telegram for more details.",
    "Follow my channel and subscribe for giveaways and exclusive content.",
    "Invest in cryptocurrency with our expert and double your money, guaranteed.",
    "Sign up at our online casino and receive a welcome bonus.",
    "We offer fast loans with instant approval and no credit check.",
    "Our store has thousands of items in stock, with free shipping worldwide.",
    "Hurry, this special deal is available for a limited time only.",
    "Call our friendly team now for a free quote.",
    "Lose weight fast with our miracle pills, order your trial now.",
    "Join thousands of satisfied customers and register today.",
)
DELIVERY = (
    "The parcel arrived quickly, earlier than expected.",
    "Shipping took three weeks, which is far too slow.",
    "The courier was polite and brought the package to my door.",
    "The delivery driver left the box outside without ringing.",
    "The tracking number did not update for days.",
    "Fast delivery, thank you seller.",
    "It was dispatched the day after I placed the order.",
    "My package was held at customs and then at the sorting centre.",
    "I had to collect it from the post office myself.",
    "The shipping company sent a text message with the delivery time.",
    "The cardboard box was taped up well and wrapped in plastic.",
    "I have received the order but have not opened it yet.",
)
# What reviewers say of any product. It is on the subject, even if no other review of this product says it.
REVIEW_TALK = (
    "I love this product and would recommend it to anyone.",
    "Very disappointed, it is a waste of money.",
    "The quality is excellent for the price.",
    "It broke after two weeks of use.",
    "It works exactly as described.",
    "It arrived damaged, with a tear and a stain on it.",
    "They sent the wrong colour and the wrong size.",
    "Some of the items that I ordered are missing.",
    "It does not look like the picture at all.",
    "I returned it and asked for a refund.",
    "The material feels cheap and thin.",
    "It is good, it fits well and I like it.",
    "I have used it every day for months without a problem.",
    "It is much better than the other one I tried.",
    "Overall I give it eight out of ten.",
    "The seller's customer service did not solve my problem.",
    "It stopped working and had to be repaired twice.",
    "The maker refused to replace it under the warranty.",
    "It was dirty, spoiled and unsafe to use.",
)
# Their mean is what any two texts have in common for this encoder. It is subtracted from every vector.
OTHER_SUBJECTS = (
    "The council will vote on the new budget next Tuesday.",
    "Rain is expected in the north, with strong winds on the coast.",
    "Our team scored in the last minute and won the league.",
    "She walked along the river and thought about her childhood.",
    "Chop the onions and fry them gently in butter.",
    "The empire collapsed after a long civil war.",
    "Cells produce energy by breaking down sugar.",
    "We spent the holiday in a village in the mountains.",
    "My brother called yesterday to talk about his new job.",
    "The bank raised interest rates to slow inflation.",
    "Please send me the report before the meeting.",
    "The train to the airport leaves from platform four.",
    "Anyway, I do not really know what else to say here.",
    "The cat slept on the windowsill all afternoon.",
    "Astronomers have found a planet around a distant star.",
    "The students have their final exams in June.",
    "Lorem ipsum dolor sit amet, consectetur adipiscing elit.",
    "Ut enim ad minim veniam, quis nostrud exercitation ullamco laboris.",
    "Vestibulum ante ipsum primis in faucibus, nulla facilisi morbi tempus.",
    "qwe rty uio asd fgh jkl zxc vbn",
)
# The default encoder gives all languages that it does not know much the same vectors. These sentences mark that region.
# They are in Swahili, Tagalog, Tamil, Welsh, Icelandic, romanised Hindi and Amharic.
UNKNOWN_LANGUAGES = (
    "Rangi yake ni nzuri na ukubwa unanitosha kabisa.",
    "Medyo manipis lang pero sulit naman sa presyo niya.",
    "இந்த பொருள் மிகவும் நன்றாக உள்ளது, தரம் அருமையாக இருக்கிறது.",
    "Rydw i wedi ei ddefnyddio bob dydd ers mis heb unrhyw broblem.",
    "Efnið er mjúkt og liturinn er alveg eins og á myndinni sem fylgdi.",
    "Kapda bahut accha hai aur size bilkul sahi aaya mere liye.",
    "ለሁለት ወራት በየቀኑ ተጠቅሜበታለሁ ምንም ችግር የለውም።",
)
# In the order of the fields of Space.
KINDS = (ADVERTS, DELIVERY, REVIEW_TALK, OTHER_SUBJECTS, UNKNOWN_LANGUAGES)
PROTOTYPES = tuple(sentence for kind in KINDS for sentence in kind)
