"""One table model, written as text, JSON, CSV or LaTeX."""
