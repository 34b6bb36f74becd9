"""`signkiosk serve`: the kiosk page and the event API."""
