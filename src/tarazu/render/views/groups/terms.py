"""What an audit measured, in the table's own column and label names."""

from dataclasses import replace

from tarazu.render.views.findings.groups import Names
from tarazu.results import Audit
from tarazu.results.audit import UNNAMED
from tarazu.wording.words import Words


class Glossary(Names):
    def __init__(self, audit: Audit, say: Words, for_any_model: bool = False) -> None:
        super().__init__(say, audit.metric, None if for_any_model else audit.name)
        self.audit, self.explain = audit, bool(audit.settings.get("explain"))
        self.scope = replace(audit.scope, selected=UNNAMED.selected) if for_any_model else audit.scope
        is_averaged = any(note.code in ("tasks_averaged", "tasks_by_size") for note in audit.notes)
        self.rows_count_alike = not (audit.settings.get("weight") or is_averaged)
