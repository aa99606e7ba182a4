"""Tables that compare methods across reviews."""
