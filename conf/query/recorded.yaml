# A real screening's order: by this column (numbers or ISO times), or else the file's own.
_target_: screensim.strategies.queries.Recorded
column: null
