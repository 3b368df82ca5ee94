"""How much a sentence sounds like a cause, a fix or an impact, in English and Chinese."""

import re
from collections.abc import Mapping


def _words(pattern: str) -> re.Pattern[str]:
    """Whole English words, or Chinese anywhere. In `pattern`, ~ is a space."""
    edge = "(?:(?<![a-z])|(?![a-z]))"
    return re.compile(rf"(?aix){edge}(?:{pattern}){edge}".replace("~", r"\s"))


def _strongest(cues: Mapping[float, re.Pattern[str]], text: str) -> float:
    return max((weight for weight, cue in cues.items() if cue.search(text)), default=0)


_CAUSAL: dict[float, re.Pattern[str]] = {
    5.5: _words(
        r"""(root|primary|ultimate|underlying|main|direct|actual|real)~causes?\b.{0,60}?(~is|~was
        |~were|~turned|:) | the~(cause|reason|culprit)~(of.{1,50}|for.{1,50})?(is|was|were)
        | (is|was|be|as)~(\w+~)?the~(\w+~)?(cause|culprit) | (根因|根本原因|原因)[是为在系:：]"""
    ),
    4.5: _words(
        r"""caused~by | (?<=~)(triggered|introduced)~by | traced~.{0,30}to
        | (stemmed|resulted|arose)~from
        | (was|were|is)~(\w+~)?(due~to|because|the~result~of) | turn(ed|s)~out | ^problem:\s\w+
        | the~(\w+~)?(problem|issue|bug)~(is|was)~(that|an?|the|identified~as)
        | (由于?|因为?).{2,60}(导致|造成|引起|引发|所致) | 定位[到为]
        | 经(排查|查|分析|确认)"""
    ),
    3: _words(
        r"""due~to | because | caus(ed|ing|es) | (led|leading|leads)~to | result(ed|ing)~in
        | trigger(ed|ing) | as~a~result~of | attributed~to | responsible~for | meant~that
        | (determined|found~out|discovered|concluded|reali[sz]ed?)~that | (come|came)~from
        | (导致|造成|引起|引发|致使|由于|因为)"""
    ),
    1.5: _words(
        r"""suspect\w* | identified | discovered | found | related~to | prevent(ed|ing) | broke
        | (发现|怀疑|触发)"""
    ),
}
_FAULT = _words(
    r"""bugs? | misconfigur\w+ | leak\w* | expired? | exhaust\w+ | full | filled | overload\w*
    | (ran|run|running)~out | out~of~(memory|disk|space|\w+~quota) | no~space | oom\w* | invalid
    | incorrect\w* | wrong\w* | missing | accidental\w* | unintentional\w* | inadvertent\w*
    | mistake\w* | typo | regression | race~condition | deadlock\w* | corrupt\w* | incompatib\w+
    | mismatch\w* | saturat\w+ | limits? | quota | too~(small|low|many|large|high|short) | flood\w*
    | exceed\w* | killed | evicted | crash\w* | overwhelm\w* | starv\w+
    | (did~not|didn.t)~have | had~no | lack\w* | stale | upgrad\w+ | migration | spike | surge
    | (was|were|had|been)~(deleted|removed|changed|disabled) | misunderst\w+ | insufficient
    | (配置错误|误删|误操作|泄漏|泄露|过期|耗尽|打满|写满|占满|溢出|死锁|缺陷|缺少|遗漏|慢查询
    |不兼容|突增|激增|变更|未加|未配置)"""
)
# A plain account names a change and what followed it, and never says "because".
_CHANGE = _words(
    r"""chang(e|ed|es) | deploy(ed|ment)? | released? | updated? | roll(ed~)?out | merged | rotated
    | removed | deleted | enabled | disabled | introduced | renamed | maintenance
    | 发布 | 上线 | 升级 | 调整 | 修改 | 删除"""
)
OF_THE_RESPONSE = _words(
    r"""alert\w* | notif\w+ | paged? | monitoring | (un)?noticed | detect\w+ | communicat\w+
    | debug\w* | difficult | hard~to | took~(\w+~){0,3}(time|while|long|hours?|minutes) | delayed
    | on-?call | staff\w* | triage | (before|until)~we
    | runbooks? | (告警|报警|监控|通知|沟通|响应)"""
)
NOT_A_FINDING = _words(
    r"""(cause|reason)\b.{0,40}(unknown|unclear|not~(yet~)?(known|identified|found|clear))
    | (identify|determine|find|investigate|examines?|understand)~(the~|a~)?(root~)?cause
    | not~(the~|a~)?(root~)?(cause|caused|due|related|because) | ruled~out | red~herrings?
    | initial(ly)?~(\w+~)?(suspect|suspicion|thought|believed|assumed)\w* | should | we~will
    | (strange|odd|unexpected|confusing|surprising|useful|good)~because | would~have
    | (noticed|detected|found|missed)~because
    | need~to | in~the~future | for~example | (原因(不明|未知|待查)|排除了?|建议|后续|计划)"""
)
_CURED: dict[float, re.Pattern[str]] = {
    5: _words(
        r"""(fixed|resolved|mitigated|solved|restored|recovered|remediated)~(\w+~){0,3}
        ((by|after)~(\w+ly~)?\w+ing|by:|by~(an?|the)~\w+) | the~(fix|solution|workaround)~was
        | \w+ing\b.{3,80}(fixed|resolved|restored|solved)~(it|the|service)
        | \w+ed~.{0,60}to~(restore|mitigate)
        | (which|this|that)~(has~)?(\w+ly~)?(fixed|resolved|restored|solved|mitigated)
        | 通过.{2,40}(解决|恢复|修复|止损) | (回滚|重启|扩容|切换|清理).{0,30}后.{0,12}恢复"""
    ),
}
ACTED = _words(
    r"""revert(ed|ing|s) | roll(ed|ing)~?(\w+~){0,2}back
    | rollback | restart(ed|ing) | re-?deploy(ed|ing|s)
    | reboot(ed|ing) | relaunched | (delet|remov|increas|rais|disabl|upgrad|downgrad|resiz|renew
    |rotat|replac|patch|drain|cordon|clear|clean|block|revok|bump|purg|flush|recreat)(ed|ing)
    | scaled | banned | failed~over | hotfix | bump | (fix|pr)~(\w+~){0,3}(deployed|merged|applied)
    | (回滚|回退|重启|扩容|切换|切流|清理|下线|限流|降级|续期|更换|摘除|调大)"""
)
_RECOVERED = _words(
    r"""(back|return\w*)~to~(normal|100%?|healthy) | resolved | restored | recover(ed|s) | resumes?
    | mitigated | (working|healthy|fine|okay)~again | went~away | (恢复|解决)"""
)
_DID_NOT_HELP = _words(
    r"""(did|does|do)(~not|n.t)~(\w+~){0,2}(help|fix|resolve|work|solve) | no~effect | still
    | not~(fixed|resolved) | persist\w*
    | (无效|未恢复|仍然?)"""
)
_PLANNED = _words(
    r"should | will | would | could | can~be | suggest\w* | propos\w+ | unclear | 建议|后续|计划"
)
_HARMED = _words(
    r"""(un(able|available|usable|reachable)|inaccessible|could~?n.?t|could~not|affect\w+|impact\w*
    |down|outage|degrad\w+|fail\w*|errors|delays?|disrupt\w+) | (无法|不可用|失败|影响|超时)"""
)
_WHOM_OR_HOW_LONG = _words(
    r"""users? | customers? | clients? | requests | \d+~?(%|min\w*|h\w*) | hours | minutes
    | (用户|客户|订单|请求|分钟|小时)"""
)
# In a ticket, only a sentence that says so outright counts.
_OUTRIGHT = _words(r"caused~by | root~cause | the~cause | traced | 根因 | 原因 | 导致 | 定位到")


def as_cause(text: str, following: str) -> float:
    if text.endswith(("?", "？")) or NOT_A_FINDING.search(text):
        return 0
    cue = _strongest(_CAUSAL, text)
    faults = min(2, len({found[0].lower() for found in _FAULT.finditer(text)}))
    aside = cue < 4 and (OF_THE_RESPONSE.search(text) or _strongest(_CURED, text))
    is_cure = ACTED.search(text) and _RECOVERED.search(text)
    change = 0.5 * bool(_CHANGE.search(text) and not is_cure)
    return max(0.1, cue + faults + change - 1.5 * bool(aside)) if cue or faults or change else 0


def as_fix(text: str, following: str) -> float:
    if _PLANNED.search(text) or _DID_NOT_HELP.search(f"{text} {following[:60]}"):
        return 0
    acted = 2 * bool(ACTED.search(text))
    is_followed = _RECOVERED.search(following) and not ACTED.search(following)
    worked = 2.5 if _RECOVERED.search(text) else 2 * bool(is_followed)
    return max(_strongest(_CURED, text) + acted / 2, acted and acted + worked)


def says_why(text: str) -> bool:
    return _strongest(_CAUSAL, text) >= 3


def says_what_cured(text: str) -> bool:
    return as_fix(text, "") >= 4


def as_impact(text: str, following: str) -> float:
    return 2 + bool(re.search(r"\d", text)) if _is_harm(text) else 0


def _is_harm(text: str) -> bool:
    return bool(_HARMED.search(text) and _WHOM_OR_HOW_LONG.search(text))


def is_outright(what: str, text: str) -> bool:
    if what == "fix":
        return bool(_strongest(_CURED, text))
    # A stack trace says "Caused by:" too.
    return bool(_OUTRIGHT.search(text)) and "Caused by:" not in text
