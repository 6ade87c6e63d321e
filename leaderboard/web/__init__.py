"""Pages: parse the request, call a query or service, render."""
