"""The errors that a user can put right. The command line prints them without a traceback."""


class ScreensimError(ValueError):
    """Bad input or an impossible setting. The message names the file or key, and the cause."""


class UnsuitableReview(ScreensimError):
    """A sound review that a protocol cannot use. A study of many lists it as left out."""
