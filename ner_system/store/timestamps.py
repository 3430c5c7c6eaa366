"""Times as the database stores them: UTC text that sorts."""

from datetime import UTC, datetime, timedelta


def timestamp(later: timedelta = timedelta()) -> str:
    return (datetime.now(UTC) + later).strftime("%Y-%m-%dT%H:%M:%SZ")
