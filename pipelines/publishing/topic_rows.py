"""The warehouse's rows of topics and of their quotes, from the table `quotes` of quotes.py."""

import pyarrow as pa
import pyarrow.compute as pc

TOPIC = ["product_id", "topic_id", "label", "reviews_read"]


def topic_rows(quotes: pa.Table) -> dict[str, pa.Table]:
    """A review that says as much for a topic as against it counts for both sides."""
    polarities = quotes["polarity"]
    sided = quotes.append_column("praise", pc.greater(polarities, 0)).append_column("blame", pc.less(polarities, 0))
    raised = sided.group_by([*TOPIC, "review_id", "rating"], use_threads=False).aggregate(
        [("praise", "sum"), ("blame", "sum")]
    )
    praise, blame = raised["praise_sum"].to_numpy(), raised["blame_sum"].to_numpy()
    raised = raised.append_column("pro", [praise >= blame.clip(1)]).append_column("con", [blame >= praise.clip(1)])
    topics = raised.group_by(TOPIC, use_threads=False).aggregate(
        [([], "count_all"), ("rating", "mean"), ("pro", "sum"), ("con", "sum")]
    )
    names = {"count_all": "reviews", "rating_mean": "mean_rating", "pro_sum": "pros", "con_sum": "cons"}
    named = pa.array(["con", None, "pro"]).take(pc.add(polarities, 1))
    return {
        "topics": topics.rename_columns(names),
        "quotes": quotes.select(["product_id", "review_id", "topic_id", "quote"]).append_column("polarity", named),
    }
