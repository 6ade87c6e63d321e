"""Background work: its queues, claims, leases and limits, and the sweeper."""
