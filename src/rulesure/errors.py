"""What rulesure raises and warns with. Each message is one line that names the cause."""


class RulesureError(ValueError):
    """Input that rulesure cannot use: a table, a model file or an argument."""


class Notice(UserWarning):
    """Something that the analyst should know about a result, such as a column that was left out."""
