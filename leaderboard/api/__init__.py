"""The REST API: parse the request, call a query or service, write JSON."""
