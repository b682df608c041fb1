"""The referee's audit: attacks on a document's checks and on its argument."""

from proofkit.audit.campaign import audit_run

__all__ = ["audit_run"]
