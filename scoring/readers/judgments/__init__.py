"""Human judgments, and scores computed elsewhere, as one row for each rating.

Each format has a module that makes a `Draft`. `finishing` and `joining` do the rest for all.
"""

from scoring.readers.judgments.finishing import Judgments
from scoring.readers.judgments.formats import read_headings, read_judgments

__all__ = ["Judgments", "read_headings", "read_judgments"]
