"""The screensim command."""
