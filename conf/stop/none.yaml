# No rule ends the replay.
