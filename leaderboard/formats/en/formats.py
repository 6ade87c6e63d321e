"""How the admin shows a date and time."""

DATETIME_FORMAT = "j M Y, H:i e"
