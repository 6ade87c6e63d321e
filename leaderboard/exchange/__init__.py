"""Campaign files in and out: imports, the findings package, the archive and frozen results."""
