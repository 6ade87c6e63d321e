"""Get a verdict on each case: from the cache, or else from a judge, whose verdicts are saved."""

import json
import math
import time
from collections.abc import Callable, Iterable
from hashlib import blake2b

from scoring.neural.runtime import Runtime, Step
from scoring.neural.verdicts import Case, ErrorSpan, Judge, Verdict


def judge_cases(
    cases: Iterable[Case],
    *,
    identity: str,
    load_judge: Callable[[], Judge],
    title: str,
    runtime: Runtime,
) -> dict[Case, Verdict]:
    """Judge each distinct case once. The judge is loaded only if some are new.

    `identity` names all that a verdict depends on, beside the case.
    """
    keys = {case: _key(identity, case) for case in cases}
    stored = runtime.cache.read(keys.values())
    verdicts = {case: _parse(stored[key]) for case, key in keys.items() if key in stored}
    new = [case for case in keys if case not in verdicts]
    if not new:
        return verdicts
    judge = load_judge()
    total = sum(case.size for case in new)
    done = 0
    started = time.monotonic()
    runtime.progress(Step(title, share=0))
    for batch in judge.verdicts(new):
        scored = {case: each for case, each in batch.items() if not math.isnan(each.score)}
        runtime.cache.write({keys[case]: json.dumps(each) for case, each in scored.items()})
        verdicts |= batch
        done += sum(case.size for case in batch)
        seconds_left = (time.monotonic() - started) * (total - done) / done
        runtime.progress(Step(title, done / total, seconds_left))
    return verdicts


def _key(identity: str, case: Case) -> str:
    return blake2b(json.dumps([identity, *case]).encode(), digest_size=16).hexdigest()


def _parse(text: str) -> Verdict:
    score, was_cut, spans = json.loads(text)
    return Verdict(score, was_cut, tuple(ErrorSpan(*span) for span in spans))
