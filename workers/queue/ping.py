"""Whether the broker answers."""

from layout.errors import Unavailable
from workers.config.service_settings import ServiceSettings


def ping(settings: ServiceSettings) -> str:
    if not settings.broker_url:
        return "embedded"
    import redis

    try:
        with redis.Redis.from_url(
            settings.broker_url, socket_timeout=2, socket_connect_timeout=2, retry=None
        ) as client:
            client.ping()
    except (redis.RedisError, ValueError, TypeError) as error:
        raise Unavailable("broker_unavailable", f"Redis cannot be used ({str(error).rstrip('.')}).") from None
    return "Redis"
