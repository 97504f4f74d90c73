"""What a column's name suggests that it is."""

import re

from tarazu.common.spelling import as_text, column_key, key

_UNIT = (
    "conversation|conv|dialog|dialogue|thread|session|customer|client|user|patient"
    "|گفتگو|گفتوگو|مکالمه|نشست|جلسه|مشتری|کاربر"
)
_PATH = r"(?:.+\.)?"
_BEFORE = "(?:شناسه\u0654?|شماره\u0654?|کد|id)[.-]?"
_AFTER = "[.-]?(?:id|uuid|key|no|num|number)"
# On its own, "chat" is more often a model.
_CLUSTER_ID = re.compile(rf"{_PATH}(?:{_BEFORE}(?:{_UNIT}|chat)|(?:{_UNIT}|chat){_AFTER})")
_CLUSTER_WORD = re.compile(rf"{_PATH}(?:{_UNIT})")
_SPEAKER = re.compile(rf"{_PATH}(?:{_BEFORE})?(?:speaker|spk|گوینده)(?:{_AFTER}|name)?")
_MODEL = re.compile(
    rf"{_PATH}(?:model|system|classifier|estimator|algorithm|method|variant|version|checkpoint|llm|predictor|learner|policy|experiment|مدل)(?:name|id|version)?"
    "|ناممدل"
)
_FOLD = re.compile(rf"{_PATH}(?:(?:cv|k)?fold|cvsplit|resample)(?:{_AFTER}|idx|index)?")
_RUN = re.compile(rf"{_PATH}(?:(?:random|train|training)?seed|run|replicate|randomstate)(?:{_AFTER}|idx|index)?")
_REPEAT = re.compile(
    rf"{_PATH}(?:trial|epoch|attempt|try|rep|repeat|repetition|sample|rollout|iter|iteration|generation|completion"
    rf"|rater|annotator|judge|reviewer|worker|اجرا|تکرار|داور)(?:{_AFTER}|idx|index|name)?"
)
_TASK = re.compile(rf"{_PATH}(?:task|dataset|benchmark|subset|subject|suite|وظیفه)(?:{_AFTER}|name)?")
_ORDER = re.compile(rf"{_PATH}(?:is|was)?(?:swap|swapped|flip|flipped|reversed|switched|shuffled)(?:sides|order)?")
_ID = re.compile(
    r"(?i:(?:.*[\W_])?(?:id|idx|uid|uuid|index|key|row|item|example|sample)|شناسه.*|ردیف)|.*[a-z](?:Id|ID)"
)


def name_key(name: object) -> str:
    """One spelling for a model's name, or a side's, in a cell."""
    return column_key(key(as_text(name))).removesuffix(".")


def is_cluster_id(name: str) -> bool:
    """Such as conversation_id. A bare word, such as patient, says less."""
    return _CLUSTER_ID.fullmatch(column_key(name)) is not None


def suggests_cluster(name: str) -> bool:
    return is_cluster_id(name) or _CLUSTER_WORD.fullmatch(column_key(name)) is not None


def suggests_speaker(name: str) -> bool:
    return _SPEAKER.fullmatch(column_key(name)) is not None


def suggests_model(name: str) -> bool:
    return _MODEL.fullmatch(column_key(name)) is not None


def suggests_id(name: str) -> bool:
    return _ID.fullmatch(name.strip()) is not None


def suggests_folds(name: str) -> bool:
    return _FOLD.fullmatch(column_key(name)) is not None


def suggests_runs(name: str) -> bool:
    return _RUN.fullmatch(column_key(name)) is not None


def suggests_repeats(name: str) -> bool:
    """Runs of one item, or its several raters."""
    return suggests_runs(name) or _REPEAT.fullmatch(column_key(name)) is not None


def suggests_tasks(name: str) -> bool:
    return _TASK.fullmatch(column_key(name)) is not None


def suggests_order(name: str) -> bool:
    return _ORDER.fullmatch(column_key(name)) is not None
