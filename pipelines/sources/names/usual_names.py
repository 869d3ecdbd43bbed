"""What exports call our fields.

A field has lines of names. An earlier line beats a later one, and names on one line are equally likely.
Names are compared without case, accents, spaces or punctuation. Only reviewer_id may belong to a reviewer:
a bare `name` in a review file is as often the writer's as the product's.
"""

import re
import unicodedata

Names = dict[str, tuple[str, ...]]

PRODUCT_IDS = (
    "product_id",
    "parent_asin",
    "asin product_asin",
    "item_id business_id app_id listing_id book_id game_id hotel_id place_id clothing_id id_produk",
    "product_external_id external_product_id product_key product_code item_code comment_post_id",
    "product_sku sku",
    "product_handle handle",
    "pid asins key",
)
PRODUCT_TITLES = (
    "product_title product_name title_product item_name item_title nama_produk",
    "app_name game_name drug_name business_name hotel_name restaurant_name place_name book_title",
    "product produk producto produit produkt",
)
CATEGORIES = (
    "category",
    "product_category main_category main_cat category_name kategori",
    "product_type department_name",
    "categories department",
)
GROUP_IDS = ("group_id", "item_group_id", "product_group_id", "variant_group_id")

REVIEW_NAMES: Names = {
    # Without an id, a product is known by its name.
    "product_id": (*PRODUCT_IDS, *PRODUCT_TITLES, "entity_pk_value"),
    "review_id": (
        "review_id",
        "reviews_id comment_id cmtid evaluation_id feedback_id recommendation_id",
        "id unique_id",
    ),
    "title": (
        "review_title review_headline review_summary reviews_title review_header comment_title",
        "title",
        "headline summary subject heading judul titre titel",
    ),
    "text": (
        "text",
        "review_text review_body review_content customer_review reviews_text review_comment review_description",
        "comment_text comment_content feedback_text full_review text_review verified_reviews",
        "review reviews body content feedback ulasan avis rezension",
        "comment komentar comentario commentaire kommentar",
        "comments message opinion detail",
        "feedback_translated translated_text translated_review",
    ),
    "rating": (
        "review_rating customer_rating user_rating reviews_rating review_score review_stars",
        "rating",
        "star_rating rating_star stars star rating_value bintang",
        "overall score rate ratings buyer_eval",
    ),
    "posted_at": (
        "posted_at",
        "unix_review_time timestamp_created",
        "review_date review_time reviews_date date_of_review reviewed_at review_creation_date review_timestamp",
        "date_posted posted_date post_date posted_on eval_date comment_date submit_time submission_time",
        "created_at created create_time ctime date_created created_date creation_date date_added submitted_at",
        "date tanggal fecha datum",
        "published_at published_date date_published",
        "timestamp datetime",
        "time at review_posted_date posted",
    ),
    "votes": (
        "votes",
        "helpful_votes helpful_vote helpful_count helpful_yes votes_helpful helpfulness_numerator helpful_vote_count",
        "found_helpful num_helpful reviews_num_helpful useful_count positive_feedback_count",
        "total_positive_feedback_count up_votes up_vote up_vote_count votes_up thumbs_up thumbs_up_count",
        "helpful useful helpfulness vote",
        "likes like_count likes_count",
    ),
    "down_votes": (
        "down_votes",
        "helpful_no not_helpful not_helpful_count unhelpful unhelpful_votes total_negative_feedback_count",
        "down_vote down_vote_count votes_down thumbs_down",
        "dislikes dislike dislike_count",
    ),
    "total_votes": ("total_votes", "helpfulness_denominator total_feedback_count"),
    "photos": (
        "photos",
        "review_images review_photos review_image_urls",
        "photo_urls picture_urls image_urls images pictures",
        "photo photo_url picture picture_url image image_url img_url",
    ),
    "category": CATEGORIES,
    "group_id": GROUP_IDS,
    "language": ("language", "review_language", "language_code", "lang", "locale"),
    "verified": ("verified", "verified_purchase", "is_verified_purchase", "verified_buyer", "is_verified"),
    "incentivized": (
        "incentivized",
        "is_incentivized incentivised is_incentivised",
        "incentivized_review is_incentivized_review incentivised_review is_incentivised_review",
        "vine",
        "is_vine vine_review is_vine_review vine_voice is_vine_voice amazon_vine",
        "received_for_free",
        "free_product received_free_product",
        "sponsored is_sponsored",
    ),
    "reply": ("reply", "reply_text", "reply_content", "shop_reply", "seller_reply", "merchant_reply", "owner_response"),
    "published": (
        "published",
        "is_published approved is_approved comment_approved",
        "curated moderation_status review_status",
        "status",
    ),
    "hidden": ("hidden is_hidden", "spam is_spam", "deleted is_deleted"),
    "product_title": PRODUCT_TITLES,
    # Ids alone: many people share a name, and an e-mail or IP address is not ours to take.
    "reviewer_id": (
        *("reviewer_id", "author_id", "customer_id", "user_id", "author_steamid"),
        *("consumer_id", "buyer_id", "member_id", "profile_id"),
    ),
    # These change what is measured, so only --map or a known corpus names them.
    "label": (),
    "split": (),
}

PRODUCT_NAMES: Names = {
    "product_id": (*PRODUCT_IDS, "id", *PRODUCT_TITLES, "name title"),
    "title": ("title", *PRODUCT_TITLES, "name"),
    "description": (
        "description",
        "product_description long_description body_html about_product detailed_description about_the_game deskripsi",
        "short_description desc",
    ),
    "photos": (
        "photos",
        "image_url_high_res",
        "images image_urls photo_urls pictures",
        "image image_url image_src img_url im_url photo picture header_image",
    ),
    "category": CATEGORIES,
    "group_id": GROUP_IDS,
}


def bare(name: str) -> str:
    """Returns a name without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def stem(name: str) -> str:
    """Returns the bare name, without the number that a repeated name was given."""
    return bare(re.sub(r" \(\d+\)$", "", name))


def all_names(names: Names) -> set[str]:
    return {bare(name) for lines in names.values() for line in lines for name in line.split()}
