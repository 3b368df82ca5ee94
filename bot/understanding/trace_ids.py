"""A trace id in a message asks for that request, unless the words ask for something else."""

from agent.analysis.traces.ids import trace_id_in
from bot.understanding.intents import Intent, Reading
from bot.understanding.lexicon import lexicon, word_list
from bot.understanding.parsing import ParsedMessage
from bot.understanding.pastes import is_pasted
from bot.understanding.repertoire import INVESTIGATE, REMARK, REQUESTS

_SHOW_TRACE, _SEARCH_LOGS = "show_trace", "search_logs"
# Grafana's addresses are long.
_LONGEST = 4000
_GREP = word_list("grep")


def with_trace_id(message: ParsedMessage, reading: Reading) -> Reading:
    first, *rest = message.text[:_LONGEST].strip().splitlines() or [""]
    # An id in a pasted log is evidence, and one on a line of its own is what is asked about.
    own = [first, *(line for line in rest[:2] if len(line.split()) <= 3)]
    if rest[2:] or not (trace_id := trace_id_in(" ".join(own))):
        return reading
    if not all(_gives_way(each, message, trace_id) for each in reading.intents) or reading.declined:
        return reading
    return Reading([Intent("command", _SHOW_TRACE, words=" ".join(own))], is_exact=True)


def _gives_way(intent: Intent, message: ParsedMessage, trace_id: str) -> bool:
    askable, masked = message.repertoire.by_name.get(intent.name), message.masked
    is_whole_id = trace_id in masked.all("id")
    if lexicon().synonyms["logs"].find(masked.text) or _GREP.find(masked.text):
        return intent.name in (_SEARCH_LOGS, "fetch_logs") and not is_whole_id
    if intent.name == _SEARCH_LOGS or (askable and askable.family == REQUESTS):
        return True
    if is_whole_id and not message.has_traces:
        return False
    if intent.name == INVESTIGATE:
        # A pasted error, or a question about a service, wants a cause.
        return not (masked.all("service") or is_pasted(message.line))
    is_a_look = askable and (askable.sort == "look" or askable.is_free_question)
    return bool(is_a_look or intent.name in (REMARK, "off_topic", "explain", "details"))
