"""From files to result tables: reading, features, replays, studies and the command line."""
