"""Every weight of the ranking, and of past cases in it. Times and counts stand beside their use.

The unit is one clear signal, such as latency at nearly three times its baseline.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Weights:
    # --- Metric shifts

    # A shift counts in full from this many times its series' noise.
    clear_shift: float = 12.0
    # The least that is left of a shift that began long before the trouble.
    earlier: float = 0.3
    # The least that is left of a symptom of a service with hardly any traffic.
    quiet: float = 0.3
    # What is left of a symptom other than the one that was reported.
    other_symptom: float = 0.5
    # The trouble began with the first onset that has this much of the best one's support.
    first_wave: float = 0.7
    # An onset after the alert is this many times as far from it as one before.
    after_the_alert: float = 5.0
    # A shift dates its service's trouble if it weighs this much of the weightiest.
    dating: float = 1 / 3
    # Slow outgoing calls count this much where the service itself answers as fast as ever.
    background: float = 0.2
    # A move that is too slight to report counts this much of its small weight.
    faint: float = 1.0
    # Failing and slowness often come together, so the lesser counts only this much.
    second_symptom: float = 0.5

    # --- Errors in a log

    # An error weighs the logarithm of its count, times this and a bonus for its share of the log.
    error_count: float = 0.4
    error_share: float = 0.5
    # That logarithm stops growing here, at about 150 errors.
    most_errors: float = 5.0
    # The program or its surroundings broke, as against one request that was turned down.
    breakage: float = 1.4
    rejection: float = 0.7
    # A warning that a call failed counts this much of an error.
    warning: float = 0.7
    # A last word, such as a failure to start.
    fatal: float = 5.0
    # What is left of an error that stopped while the log went on, and of a flurry long past.
    stopped: float = 0.15
    past: float = 0.15
    # What is left of the errors of a process that was starting, and did start.
    starting: float = 0.2
    # The least that is left of a rare error with no baseline, and of one that was always there.
    undated_error: float = 0.25
    usual_error: float = 0.02

    # --- The runtime

    # Nothing serves. It outweighs any symptom, and is the most that a tool's feature can weigh.
    outage: float = 12.0
    # Others still serve.
    failed_instance: float = 6.0
    # Somebody chose it, or the instances that serve are untouched by it.
    lesser_fault: float = 3.0

    # --- What a log lacks

    # No log while most services have one, and a start that is later than theirs.
    missing: float = 1.2
    restarted: float = 1.2
    # These are weak, since a service may simply have nothing to say.
    idle: float = 0.3
    silent: float = 0.1
    vanished: float = 0.3
    # What is left of these when nothing has called the service.
    uncalled: float = 1 / 3

    # --- Traces

    # Each multiplies the logarithm of how much a measure rose, at the service where that starts.
    traced_own_time: float = 1.0
    traced_call_time: float = 1.0
    traced_errors: float = 1.0
    # A release, or another mix of requests, changes their steps too.
    traced_missing_step: float = 0.7
    # The same for what a service's callers feel, wherever it starts.
    traced_slow: float = 1.0
    traced_failing: float = 1.0

    # --- Blame

    # How far an accusation is believed when the accused is seen to be well.
    denied: float = 0.4
    # How far a proxy's route is believed to name the service behind it.
    route: float = 0.9
    # How far errors are believed about a database, cache, queue or host not named in full.
    dependency: float = 1.0
    # Another service bears an accusation out if its own weighs this much of it.
    witness: float = 0.25
    # A lone accuser is doubted if more than this share of the accused's other callers are well.
    content_callers: float = 0.75
    # Calls that hang drain the caller's pool, whose errors are then the louder ones.
    pool_errors: float = 0.5
    # An accusation explains all if it weighs this much of the chief error, or of a last word.
    of_chief_error: float = 0.75
    of_last_word: float = 0.5

    # --- Handing down

    # The most of a service's suffering that its callees can account for.
    most_explained: float = 0.85
    # A callee that explains more than this is a chief cause, and one from this on a partial one.
    mostly: float = 0.5
    partly: float = 0.3
    # The part of what a victim hands down that counts against the callee.
    passed_on: float = 0.8
    # Trouble grows on its way up: a callee explains this many times its failing, or its slowness.
    failing_callee: float = 1.5
    slow_callee: float = 2.0
    # A callee that fails only in its log has at most this much of a caller's suffering to explain.
    logged_failing: float = 3.0
    # One request may wait for this many calls to the same callee.
    calls_in_a_row: float = 2.0
    # How much a callee explains if its trouble began clearly after its caller's.
    too_late: float = 0.5
    # How much a callee explains whose resources are at their limit, though it shows no symptom.
    saturated: float = 0.9
    # How much a callee explains when its callers wait for it, though it answers as fast as ever.
    on_the_way: float = 0.8
    # The sign that it is for a callee when the failed request's path has its name.
    on_the_path: float = 0.25
    # What is left of slowness that only reflects a caller's.
    echo: float = 0.3
    # A new revision that alone cannot reach a dependency has likely got its address wrong. So a
    # callee explains only this much if it was checked, and this much if it was not.
    checked_after_rollout: float = 0.25
    unchecked_after_rollout: float = 0.5

    # --- The kind of cause
    # Less than this is not worth calling a cause.
    notable: float = 0.4
    # From this rise in traffic on, a service that runs short is overloaded, and does not leak.
    traffic_rise: float = 1.5
    # Where its limit is unknown, memory is short once it has grown this many times.
    memory_growth: float = 1.9
    # A stray line among many errors names no cause. It must weigh this much of the chief error,
    # or to name a shortage, of all the service's failing.
    telling_error: float = 0.3
    telling_shortage: float = 1 / 3

    # --- The score

    # Resource use with no sign of suffering, in the service or its callers, counts this much.
    harmless_strain: float = 0.6
    # A doubt rules out "healthy", and is too light to carry a diagnosis.
    doubt: float = 0.1
    # Somebody thought it worth a rule, but victims have alerts too.
    alert: float = 0.5
    # A tool's feature is taken at its word.
    feature: float = 1.0
    # Its reason is known: from a log line, a metric, an edit or the place of the trouble.
    named: float = 3.0
    # Trouble that began with a change counts this many times.
    changed: float = 1.5
    # Whatever a troubled service depends on is worth a look, most of all if nobody has looked.
    checked_callee: float = 0.002
    unchecked_callee: float = 0.02

    # --- Confidence

    # A logistic curve, fitted by tests/benchmarks/diagnosis_tuning.py: its constant, and the
    # coefficients of the first score's lead and of its size.
    curve: tuple[float, float, float] = (-1.14, 1.93, 0.95)
    # No evidence makes it certain.
    most_chance: float = 0.95
    # How much of what is left goes to the other suspects. The rest is for causes not listed.
    listed: float = 0.7
    # A diagnosis needs this score, this multiple of the runner-up's, and this chance.
    clear_score: float = 1.5
    clear_lead: float = 1.5
    clear_chance: float = 0.7
    # The most for a first suspect whose evidence fits another cause as well.
    even_chance: float = 0.5

    # --- Fingerprints

    # A shift that does no harm, such as one of traffic, counts this much, up to this size.
    harmless_shift: float = 0.3
    largest_harmless: float = 2.0
    # Twenty lines that are new, or newly missing, and are no errors.
    odd_lines: float = 0.2
    # An outage would otherwise drown all else that two incidents differ in.
    shown_outage: float = 0.5
    # An alert has no size, so it is one clear signal.
    shown_alert: float = 1.0
    # An error that a text quotes, or a symptom that it gives a figure for, and a mere name.
    told: float = 2.0
    named_series: float = 1.0
    # A feature that incidents of n different culprits showed counts n to the minus this.
    common: float = 0.5

    # --- Past cases

    # What a confirmed culprit gains when the signs are the same, times the cube of likeness.
    same_signs: float = 4.0
    # What a service loses, of its score, for signs that it also showed when another was at fault.
    bystander: float = 0.3
    # What it loses when a person said "wrong" of it for the same signs.
    refuted: float = 0.8
    # A later word overrules an earlier one if it has this much of its likeness.
    overruling: float = 0.9

    def of_feature(self, name: str) -> float:
        return getattr(self, name, self.feature) if name.startswith("traced_") else self.feature


WEIGHTS = Weights()
