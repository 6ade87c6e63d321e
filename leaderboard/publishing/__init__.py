"""Tables, charts and exports, made from the same redacted data as the pages."""
