"""What this process counts, for Prometheus. No label holds a person, a place or anyone's words."""

from prometheus_client import Counter, Histogram

ACKS = Histogram("daybook_ack_seconds", "From an envelope's arrival until it is journalled and acked.", ["type"])
JOBS = Counter("daybook_jobs", "Jobs that ended.", ["job", "outcome"])
REPLIES = Counter("daybook_replies", "Replies that were posted, or dropped as stale.", ["outcome"])
MODEL_ERRORS = Counter("daybook_model_errors", "Model calls that were not served.", ["cause"])
