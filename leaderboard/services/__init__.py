"""Every write. The form, the API, the admin and the importer all come through here."""
