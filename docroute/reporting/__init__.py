"""Files for people to look through: self-contained pages, and spreadsheets."""
