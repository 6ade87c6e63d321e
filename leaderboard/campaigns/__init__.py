"""A campaign's rules, phases, teams and audit log."""
