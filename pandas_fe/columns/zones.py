"""Time zones as text that any pandas release reads back."""

from __future__ import annotations

import datetime as dt
import re

from pandas_fe.errors import FeatureError, show


def zone_name(zone: dt.tzinfo) -> str:
    """An IANA name, or a fixed offset such as "UTC+05:30"."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)  # zoneinfo, pytz
    if name is None and (file := re.search(r"tzfile\('(?:.*zoneinfo/)?(.+)'\)", repr(zone))):  # dateutil
        name = file[1]
    if name is None and (offset := zone.utcoffset(None)) is not None:
        name = dt.timezone(offset).tzname(None)
    if name is None or name.startswith("/"):
        raise FeatureError(f"the time zone {show(zone)} has no name. Convert to a named one with tz_convert.")
    return str(name)
