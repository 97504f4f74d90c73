"""What each result claims, as data: a module for each subject. Whether a figure is worth a sentence is decided here."""
