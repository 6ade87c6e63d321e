"""What the pages, the API and the admin of all features share."""
