"""Who may see or do what, and when. Pages, API, charts, exports and downloads all ask here."""
