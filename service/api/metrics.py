"""The service's figures, in Prometheus's terms."""

from collections.abc import Iterator, Mapping
from typing import get_args

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from layout.result import Outcome, Status
from workers.detection.detector import Trigger
from workers.monitoring import statistics
from workers.recovery.reread import RETRY_STRATEGIES
from workers.store.database import Database

# name: meaning, label, and the label's values, which are shown from zero so that a first increase counts
COUNTERS: dict[str, tuple[str, str, tuple[str, ...]]] = {
    "jobs": ("Jobs that ended.", "state", ("done", "failed", "cancelled")),
    "pages": ("Pages read.", "status", get_args(Status)),
    "requests": ("Requests to the model, for those pages.", "outcome", get_args(Outcome)),
    "loops": ("Loops that were cut.", "trigger", get_args(Trigger)),
    "retries": ("Rounds of recovery.", "strategy", RETRY_STRATEGIES),
    "output_tokens": ("Tokens that the model wrote.", "", ("",)),
    "wasted_tokens": ("Tokens of looping answers after their last word that the page bore out.", "", ("",)),
    "webhook_attempts": ("Tries at webhooks.", "outcome", ("delivered", "retried", "failed")),
}


class Metrics(Collector):
    def __init__(self, database: Database) -> None:
        with database.read() as session:
            self._figures = statistics.of(session)

    def collect(self) -> Iterator[Metric]:
        now = self._figures
        for name, (meaning, label, values) in COUNTERS.items():
            counter = CounterMetricFamily(f"whiteout_{name}", meaning, labels=[label] if label else [])
            for value, total in (dict.fromkeys(values, 0.0) | now.totals.get(name, {})).items():
                counter.add_metric([value] if label else [], total)
            yield counter
        yield _gauge("unfinished_jobs", "Jobs that have not ended.", "state", now.unfinished_jobs)
        yield _gauge("queue_length", "Tasks that wait for a slot.", "lane", now.queue_length)
        yield _gauge("queue_age_seconds", "How long the oldest of them has waited.", "lane", now.queue_age)
        yield _gauge("slots", "Tasks that the live workers take at once.", "lane", now.slots)
        yield _gauge("deliveries", "Webhooks that are not delivered.", "state", now.deliveries)
        yield GaugeMetricFamily("whiteout_workers", "Live workers.", now.workers)
        yield _gauge("model_problems", "Live workers that cannot use their model.", "code", now.model_problems)
        yield GaugeMetricFamily(
            "whiteout_model_servers_out", "The most that any worker has taken out.", now.servers_out
        )


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"whiteout_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
