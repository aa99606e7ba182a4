"""What a study keeps in its folder."""
