"""The upload forms, and a submission's page."""
