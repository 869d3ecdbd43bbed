"""Topics, highlights and alerts, beside people's marks and summaries, and beside BERTopic."""
