"""Does the model treat groups differently?"""

from tarazu.verbs.audit.answers import answer, audit_of_decisions

__all__ = ["answer", "audit_of_decisions"]
