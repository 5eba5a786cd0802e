"""A collection that stays open while the user looks, corrects and teaches."""
