"""The metrics that ask a model. None loads one before it has a segment to score."""
