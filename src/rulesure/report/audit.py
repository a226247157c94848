"""An audit in a terminal."""

from typing import TYPE_CHECKING

from rulesure.report.terminal import write, write_json
from rulesure.trust.audit.text import describe

if TYPE_CHECKING:
    from rulesure.trust.audit import Audit


def write_audit(audit: "Audit", *, as_json: bool) -> None:
    """The notices are left out of the text: they went to standard error as they were raised."""
    if as_json:
        write_json(audit.summary())
    else:
        write(*describe(audit, notices=False))
