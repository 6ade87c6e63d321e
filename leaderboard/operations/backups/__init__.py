"""One zip with every row and file. It restores into either database, in any later release."""
