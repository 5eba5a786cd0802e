"""Users' action lists, label tables and captions, to records."""
