class Refusal(Exception):
    """A request that cannot be met. Nothing was changed, and the text tells the user why."""
