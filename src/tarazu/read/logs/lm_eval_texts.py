"""The question and the answer in one of lm-evaluation-harness's samples, for people to read."""

from typing import Any

from tarazu.read.documents import JsonObject
from tarazu.read.logs.samples import text_of


def question(sample: JsonObject) -> str | None:
    """The document's longest text that is in the prompt, since a whole prompt opens with the same worked examples."""
    requests, doc = _requests(sample), sample.get("doc")
    prompt = text_of(requests[0][0]) if requests else None
    texts = [text for text in doc.values() if isinstance(text, str) and text] if isinstance(doc, dict) else []
    asked = (text for text in texts if prompt is None or text in prompt)
    return max(asked, key=len, default=prompt or text_of(doc))


def answer(sample: JsonObject) -> str | None:
    """What the model wrote or, among choices, the one that it found likeliest."""
    requests, responses = _requests(sample), sample.get("resps") or sample.get("filtered_resps") or []
    if len(requests) > 1 and len(requests) == len(responses):
        try:
            likelihoods = [float(_innermost(response)) for response in responses]
        except (TypeError, ValueError):
            return text_of(responses)
        context, continuation = requests[likelihoods.index(max(likelihoods))][:2]
        varies_in_context = all(request[1] == continuation for request in requests)
        return str(context if varies_in_context else continuation).strip()
    return text_of(_innermost(responses)) if responses else None


def _requests(sample: JsonObject) -> list[list[Any]]:
    """The arguments of each request to the model. Older versions wrote lists, and the oldest only the first request."""
    arguments = sample.get("arguments") or []
    if isinstance(arguments, dict):
        return [list(request.values()) for request in arguments.values()]
    return [arguments] if arguments and not isinstance(arguments[0], list) else arguments


def _innermost(response: Any) -> Any:
    while isinstance(response, list) and response:
        response = response[0]
    return response
