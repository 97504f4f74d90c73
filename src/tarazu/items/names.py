"""What a column's name suggests that it is."""

import re
from collections.abc import Callable

from tarazu.common.spelling import as_text, column_key, key

_UNIT = (
    "conversation|conv|dialog|dialogue|thread|session|customer|client|user|patient"
    "|گفتگو|گفتوگو|مکالمه|نشست|جلسه|مشتری|کاربر"
)
_BEFORE = "(?:شناسه\u0654?|شماره\u0654?|کد|id)[.-]?"
_AFTER = "[.-]?(?:id|uuid|key|no|num|number)"
_CLUSTER_ID = f"{_BEFORE}(?:{_UNIT}|chat)|(?:{_UNIT}|chat){_AFTER}"  # on its own, "chat" is more often a model
_RUN = f"(?:(?:random|train|training)?seed|run|replicate|randomstate)(?:{_AFTER}|idx|index)?"
_ID = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|idx|uid|uuid|index|key|row|item|example|sample)|شناسه.*|ردیف)|.*[a-z](?:Id|ID)"
)


def _matcher(pattern: str) -> Callable[[str], bool]:
    """A test of a name's `column_key`, or of the last steps of a dotted path."""
    compiled = re.compile(rf"(?:.+\.)?(?:{pattern})")
    return lambda name: compiled.fullmatch(column_key(name)) is not None


is_cluster_id = _matcher(_CLUSTER_ID)  # such as conversation_id; a bare word, such as patient, says less
suggests_cluster = _matcher(f"{_CLUSTER_ID}|{_UNIT}")
suggests_speaker = _matcher(f"(?:{_BEFORE})?(?:speaker|spk|گوینده)(?:{_AFTER}|name)?")
suggests_model = _matcher(
    "(?:model|system|classifier|estimator|algorithm|method|variant|version|checkpoint|llm|predictor|learner|policy"
    "|experiment|مدل)(?:name|id|version)?|ناممدل"
)
suggests_folds = _matcher(f"(?:(?:cv|k)?fold|cvsplit|resample)(?:{_AFTER}|idx|index)?")
suggests_runs = _matcher(_RUN)
suggests_repeats = _matcher(  # runs of one item, or its several raters
    f"{_RUN}|(?:trial|epoch|attempt|try|rep|repeat|repetition|sample|rollout|iter|iteration|generation|completion"
    f"|rater|annotator|judge|reviewer|worker|اجرا|تکرار|داور)(?:{_AFTER}|idx|index|name)?"
)
suggests_tasks = _matcher(f"(?:task|dataset|benchmark|subset|subject|suite|وظیفه)(?:{_AFTER}|name)?")
suggests_order = _matcher("(?:is|was)?(?:swap|swapped|flip|flipped|reversed|switched|shuffled)(?:sides|order)?")


def suggests_id(name: str) -> bool:
    return _ID.fullmatch(name.strip()) is not None


def name_key(name: object) -> str:
    """One spelling for a model's name, or a side's, in a cell."""
    return column_key(key(as_text(name))).removesuffix(".")
