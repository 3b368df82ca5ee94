attempt.back:
  en: "speaks against {service} as the cause"
  zh: "不支持 {service} 是根因"
attempt.empty:
  en: "found nothing again"
  zh: "再次没有查到结果"
attempt.not_needed:
  en: "no longer needed"
  zh: "已无必要"
attempt.nothing_new:
  en: "nothing beyond {id}"
  zh: "没有超出 {id} 的新发现"
attempt.nothing_new.short:
  en: "nothing new"
  zh: "没有新发现"

cases.count:
  en: "similar cases: {count}"
  zh: "{count} 个相似案例"

caution.cleared:
  en: "{service} looked like the cause until a closer look at {subject}."
  zh: "{service} 起初像是根因，细查 {subject} 后嫌疑减小。"
caution.denied:
  en: "{ending} Reason: {reason}"
  zh: "{ending}理由：{reason}"
caution.nothing:
  en: "{subject}: {fact}"
  zh: "{subject}：{fact}"
caution.ruled_out:
  en: "{service} was ruled out."
  zh: "{service} 已被排除。"

caveat.dropped:
  en: "Some of the model's claims were left out, because the evidence lacks them."
  zh: "模型的部分说法缺少证据，已略去。"
caveat.left_out:
  en: "Left out of what the model wrote: {claims}."
  zh: "模型的部分内容已删去：{claims}。"
caveat.suspected:
  en: "My own checks found trouble in {service}."
  zh: "我的巡检发现 {service} 存在异常。"
caveat.unchecked:
  en: "Could not check: {gaps}"
  zh: "未能检查：{gaps}"
caveat.overruled:
  en: "The model overruled the ranking by code, which put {service} first."
  zh: "代码排序的首位嫌疑是 {service}，模型推翻了该排序。"

chart.rollout:
  en: "Revision {revision} rolled out"
  zh: "发布版本 {revision}"
chart.started:
  en: "Instance started (deploy or restart)"
  zh: "实例启动（发布或重启）"

damage:
  en: "{figure}."
  zh: "{figure}。"
damage.also:
  en: "At the same time: {cause}"
  zh: "同一时间：{cause}"
damage.changed:
  en: "Changed: {changes}"
  zh: "变更内容：{changes}"
damage.others:
  en: "{figure}. Also affected: {services:list}."
  zh: "{figure}。同时受影响：{services:list}。"
damage.problem:
  en: "Its status says: {detail}"
  zh: "状态显示：{detail}"
damage.released:
  en: "It may matter that {service} was released at {at:minute}: {changes}"
  zh: "可能与 {service} 在 {at:minute} 的发布有关：{changes}"
damage.since:
  en: "{figure}, since {onset:minute}"
  zh: "{figure}，始于 {onset:minute}"

doubt.alert:
  en: "The alert is unexplained: {alert}"
  zh: "这条告警尚无解释：{alert}"
doubt.drained:
  en: "The pool of {service} is empty, but I cannot call that a leak: {why}"
  zh: "{service} 的资源池已耗尽，但不能断定是泄漏：{why}"
doubt.evictions:
  en: "{count} pods were evicted lately, and have been replaced. One of {service}: {what}"
  zh: "最近有 {count} 个 Pod 被驱逐，均已补齐。其中 {service} 的一个：{what}"
doubt.failed:
  en: "{subject} could not be read."
  zh: "无法读取{subject}。"
doubt.firing:
  en: "Firing: {alert}"
  zh: "仍在告警：{alert}"
doubt.logged:
  en: "{service} logs: {line:code}"
  zh: "{service} 的日志：{line:code}"
doubt.no_reading:
  en: "I have no reading of {topic}."
  zh: "我没有{topic}的数据。"
doubt.no_reading.of:
  en: "I have no reading of {topic} for {services:list}."
  zh: "我没有 {services:list} 的{topic}数据。"
doubt.other_alert:
  en: "This may not be what the alert is about: {alert}"
  zh: "这未必是该告警所指的问题：{alert}"
doubt.seen:
  en: "Seen in {subject}: {fact}"
  zh: "{subject}显示：{fact}"
doubt.unheard:
  en: "Nothing that I can read speaks to “{words}”."
  zh: "我能读到的数据无法回答“{words}”。"
doubt.unread:
  en: "I have no logs or metrics of {service}."
  zh: "我没有 {service} 的日志或指标。"

ending.denied:
  en: "{action}: denied."
  zh: "{action}：已拒绝。"
ending.done:
  en: "{action}: done."
  zh: "{action}：已执行。"
ending.expired:
  en: "{action}: expired before it could run."
  zh: "{action}：执行前已过期。"
ending.failed:
  en: "{action}: failed. The card shows how far it got."
  zh: "{action}：失败，进度见卡片。"
ending.interrupted:
  en: "{action}: interrupted, and not repeated. The card shows what I found; please check the service."
  zh: "{action}：中途中断，未重试。现状见卡片，请检查服务。"
ending.no_effect:
  en: "{action}: done, but it did not help."
  zh: "{action}：已执行，但没有效果。"
ending.remembered:
  en: "Remembered in case {id}."
  zh: "已记入案例 {id}。"
ending.unknown:
  en: "{action}: done, but I could not confirm that it helped."
  zh: "{action}：已执行，但无法确认是否有效。"
ending.verified:
  en: "{action}: done, and the symptom went away."
  zh: "{action}：已执行，现象已消失。"
ending.void:
  en: "{action}: not run. The card says why."
  zh: "{action}：未执行，原因见卡片。"

finding:
  en: "{subject}: {fact}"
  zh: "{subject}：{fact}"
finding.changed:
  en: "The trouble in {service} began just after a change, which counts against it: {change}"
  zh: "{service} 的异常紧随一次变更出现，排序时已计入：{change}"
finding.failed:
  en: "{count} checks failed; the report will list them."
  zh: "有 {count} 项检查失败，详见报告。"
finding.failed.one:
  en: "1 check failed; the report will name it."
finding.latest_change:
  en: "The latest change on record: {change}"
  zh: "最近一次变更记录：{change}"
finding.nothing:
  en: "Nothing stands out so far."
  zh: "暂未发现异常。"

gap.no_call_graph:
  en: "There is no call graph, so I cannot tell cause from victim by who calls whom. Set depends_on; \"watchmate doctor\" proposes it."
  zh: "没有调用关系图，无法据此区分根因与受害方。请配置 depends_on；“watchmate doctor” 可以给出建议。"
gap.no_call_graph.listed:
  en: "which service calls which"
  zh: "服务间的调用关系"
gap.ruled_out:
  en: "Left out on your word: {services:list}"
  zh: "按你的说法已排除：{services:list}"
gap.ruled_out.abnormal:
  en: "Left out on your word, though the signals there are still abnormal: {services:list}"
  zh: "按你的说法已排除，但其信号仍然异常：{services:list}"
gap.thread:
  en: "I could not read the earlier messages here, so I have not seen any alert in them"
  zh: "无法读取此前的消息，因此没有看到其中的告警"
gap.thread.listed:
  en: "the earlier messages here"
  zh: "此前的消息"
gap.glanced:
  en: "{count} more services were seen only at a glance ({seen:list}), without their logs; name one to have it read closely"
  zh: "另有 {count} 个服务只做了概览（{seen:list}），未读日志；指明服务名可细查"
gap.glanced.listed:
  en: "the logs of {count} more services, which I saw only at a glance (name one to have it read)"
  zh: "另外 {count} 个服务的日志（这些服务只做了概览，指明服务名可细查）"
gap.too_many:
  en: "{count} more services, past what I read at once; name a service to narrow it"
  zh: "另有 {count} 个服务超出单次排查上限，请指明服务名"
gap.too_many.listed:
  en: "{count} more services (name one to narrow it)"
  zh: "另外 {count} 个服务（请指明服务名）"
gap.unconfigured.in_channel:
  en: "Depended on, but not among this channel's services: {services:list}"
  zh: "被依赖，但不在本频道的服务范围内：{services:list}"
gap.unconfigured.in_channel.listed:
  en: "{services:list} (not among this channel's services)"
  zh: "{services:list}（不在本频道的服务范围内）"
gap.unconfigured.service:
  en: "Depended on, but not configured: {services:list}"
  zh: "被依赖但未配置：{services:list}"
gap.unconfigured.service.listed:
  en: "{services:list} (not configured)"
  zh: "{services:list}（未配置）"

goal.match:
  en: "Compare the errors and signs with past cases"
  zh: "将错误和迹象与历史案例比对"

next.by_hand:
  en: "Check {subject} by hand; I could not."
  zh: "请人工检查 {subject}，我未能读取。"
next.call:
  en: "{goal}: {call:code}"
  zh: "{goal}：{call:code}"
next.changes:
  en: "Find out what changed in {service} and in what it depends on."
  zh: "确认 {service} 及其依赖近期有何变更。"
next.narrow:
  en: "Ask again with a service, an error line or the time when it began."
  zh: "请补充服务名、报错内容或开始时间后再问。"

plan.changed:
  en: "Replanned, because {why}."
  zh: "已重新规划，原因：{why}。"
plan.drew_on:
  en: "Drew on: {sources}"
  zh: "依据：{sources}"
plan.fallback:
  en: "Fallback: {goals}"
  zh: "备选方案：{goals}"
plan.fell_back:
  en: "Using the fallback, because {why}."
  zh: "改用备选方案，原因：{why}。"
plan.reused:
  en: "This plan worked for the same alert at {at}."
  zh: "沿用 {at} 同一告警的有效计划。"
plan.risk:
  en: "Risk: {risk}"
  zh: "风险：{risk}"

policy.closed_model:
  en: "may not be sent the data of {environment}"
  zh: "不允许接收 {environment} 的数据"

precedent.cited:
  en: "{note} [{id}]"
  zh: "{note}[{id}]"
precedent.fingerprint:
  en: "this incident's fingerprint is {features:code}"
  zh: "本次故障的指纹为 {features:code}"
precedent.hit:
  en: "case {id} ({likeness:percent} alike): {title}"
  zh: "案例 {id}（相似度 {likeness:percent}）：{title}"
precedent.none:
  en: "no case to offer"
  zh: "没有可供参考的案例"
precedent.warning:
  en: "⚠ In case {id}, with the same trouble: {text}"
  zh: "⚠ 同类故障的案例 {id} 中：{text}"

reasoner.fallback:
  en: "The model {why}, so the built-in rules took over."
  zh: "模型{why}，已改由内置规则推理。"
reasoner.model:
  en: "Reasoned by {name}; evidence gathered by code."
  zh: "由 {name} 推理，证据由代码采集。"
reasoner.model.uncited:
  en: "Written by {name}, from the thread and its own knowledge; nothing was checked."
  zh: "由 {name} 根据对话和自身知识作答，未做核查。"
reasoner.rules:
  en: "No model is configured, so the built-in rules did the reasoning."
  zh: "未配置模型，由内置规则推理。"
reasoner.stopped:
  en: "{name} did not finish, so the built-in rules drew the conclusion."
  zh: "{name} 未能完成推理，结论由内置规则给出。"

refusal.card_waits:
  en: "Already proposed: {action}. Its card above waits for approval."
  zh: "已经提出过：{action}。上方的卡片还在等待审批。"
refusal.declined:
  en: "I would propose this, but it was turned down in this thread: {action}. Ask for it outright to get a card."
  zh: "本应建议{action}，但本话题中已被否决。如需执行，请直接下达指令。"
refusal.dependency:
  en: "A restart of {service} may mend nothing: {why}."
  zh: "重启 {service} 未必有用：{why}。"
refusal.futile:
  en: "No card for “{action}”. {why}"
  zh: "不提供“{action}”的卡片。{why}"
refusal.tried:
  en: "This was tried in this thread and did not help, so I don't offer it again: {action}. It needs a person."
  zh: "本话题中已尝试过且无效，不再建议：{action}。需要人工介入。"
refusal.tried.before:
  en: "This did not help with the same trouble in case {id}, so I don't offer it: {action}. Ask for it outright to get a card."
  zh: "在同类故障的案例 {id} 中已尝试过且无效，不再建议：{action}。如需执行，请直接下达指令。"
refusal.unjustified:
  en: "the signals of {service} itself do not justify acting on it."
  zh: "{service} 自身的信号不足以支持对它执行操作。"

services.many:
  en: "{count} services"
  zh: "{count} 个服务"

setback.critical:
  en: "a critical step failed ({goal})"
  zh: "关键步骤失败（{goal}）"
setback.stalled:
  en: "the last step brought no progress ({why})"
  zh: "上一步没有进展（{why}）"

stop.calling:
  en: "{reason} Calling in {owners:list}."
  zh: "{reason}请 {owners:list} 接手。"
stop.cost:
  en: "Partial report: I reached the cost limit (agent.max_cost: {limit})."
  zh: "阶段性报告：已达到费用上限（agent.max_cost：{limit}）。"
stop.rounds:
  en: "Partial report: I reached the round limit (agent.max_rounds: {limit})."
  zh: "阶段性报告：已达到轮数上限（agent.max_rounds：{limit}）。"
stop.seconds:
  en: "Partial report: I reached the time limit (agent.max_seconds: {limit})."
  zh: "阶段性报告：已达到时间上限（agent.max_seconds：{limit}）。"
stop.stalled:
  en: "I got stuck twice, so I am handing this over to a person."
  zh: "排查两次受阻，现转交人工处理。"
stop.steps:
  en: "Partial report: I reached the step limit (agent.max_steps: {limit})."
  zh: "阶段性报告：已达到步数上限（agent.max_steps：{limit}）。"
stop.tokens:
  en: "Partial report: I reached the token limit (agent.max_tokens: {limit})."
  zh: "阶段性报告：已达到 token 上限（agent.max_tokens：{limit}）。"

topic.connections:
  en: "connection pools"
  zh: "连接池"
topic.cpu:
  en: "CPU use"
  zh: " CPU 用量"
topic.disk:
  en: "disk use"
  zh: "磁盘用量"
topic.instances:
  en: "instances and restarts"
  zh: "实例与重启"
topic.latency:
  en: "latency"
  zh: "延迟"
topic.memory:
  en: "memory use"
  zh: "内存用量"
topic.queue:
  en: "queues or lag"
  zh: "队列或积压"
topic.traffic:
  en: "traffic"
  zh: "流量"

tried.call:
  en: "{call:code}: {outcome}"
  zh: "{call:code}：{outcome}"
tried.sweep:
  en: "The first sweep: {count} checks"
  zh: "初步巡检：{count} 项检查"
tried.sweep.one:
  en: "The first sweep: 1 check"

verdict.also_abnormal:
  en: "{service} is abnormal too."
  zh: "{service} 也有异常。"
verdict.cannot_tell:
  en: "I could not check {service} fully."
  zh: "未能完整检查 {service}。"
verdict.card:
  en: "Fix: {action} (card below)."
  zh: "处理办法：{action}（见下方卡片）。"
verdict.card.command:
  en: "Fix: {action} (card below), or: {command:code}"
  zh: "处理：{action}（见下方卡片），或执行：{command:code}"
verdict.command:
  en: "{advice} {command:code}"
  zh: "{advice}{command:code}"
verdict.proposal.command:
  en: "Proposed, not run: {action}. By hand: {command:code}"
  zh: "建议（未执行）：{action}。手动执行：{command:code}"
verdict.card_above:
  en: "Still proposed: {action}. Its card above waits for approval."
  zh: "仍然建议：{action}。上方的卡片还在等待审批。"
verdict.card_overtaken:
  en: "The earlier card ({action}) still waits. Deny it if it is wrong."
  zh: "此前的卡片（{action}）还在等待审批，如不需要请点“拒绝”。"
verdict.errors_stopped:
  en: "{service} had errors earlier; the last was at {at}."
  zh: "{service} 此前有过错误，最后一次在 {at}。"
verdict.just_started:
  en: "{service} started only at {at}. If nobody restarted it, it may be crashing."
  zh: "{service} 刚在 {at} 启动。如果没有人重启过，它可能在反复崩溃。"
verdict.looks_fine:
  en: "{service} looks fine."
  zh: "{service} 看起来正常。"
verdict.fix:
  en: "Fix: {fix}"
  zh: "处理办法：{fix}"
verdict.no_action.diagnosed:
  en: "I have no safe action to offer; see \"Mitigation now\" in the details."
  zh: "没有可安全执行的操作，请看详情中的“当前缓解措施”。"
verdict.no_action.healthy:
  en: "No action needed."
  zh: "无需操作。"
verdict.no_action.inconclusive:
  en: "No action proposed: this needs a person."
  zh: "未建议任何操作，需要人工介入。"
verdict.owner:
  en: "No action proposed: this needs a person. Calling in {owners:list}, for {service}."
  zh: "未建议任何操作，需要人工介入。请 {service} 的负责人 {owners:list} 看一下。"
verdict.parked:
  en: "Scaled to zero or suspended, with nothing known to call it: {services:list}."
  zh: "已缩容到零，且没有已知的调用方：{services:list}。"
verdict.proposal:
  en: "Proposed, not run: {action}."
  zh: "建议（未执行）：{action}。"
verdict.seen_before:
  en: "Seen before, in case {id}."
  zh: "以前出现过：案例 {id}。"
verdict.seen_before.dated:
  en: "Seen before, in case {id} ({at:day}). {fix}"
  zh: "以前出现过：案例 {id}（{at:day}）。{fix}"
verdict.seen_before.fix:
  en: "Seen before, in case {id}. {fix}"
  zh: "以前出现过：案例 {id}。{fix}"
verdict.seen_before.told:
  en: "Seen before, in case {id} ({at:day}). The cause then: {cause}."
  zh: "以前出现过：案例 {id}（{at:day}）。当时的原因：{cause}。"
verdict.seen_before.told_fix:
  en: "Seen before, in case {id} ({at:day}). The cause then: {cause}. The fix: {fix}"
  zh: "以前出现过：案例 {id}（{at:day}）。当时的原因：{cause}。处理：{fix}"
verdict.standing_alerts:
  en: "Still firing, but old or about something else: {alerts:list}."
  zh: "仍在告警，但由来已久或与此无关：{alerts:list}。"
verdict.suspect:
  en: "The suspect is {service}."
  zh: "嫌疑对象是 {service}。"

why.asked:
  en: "It was asked for directly."
  zh: "由用户直接发起。"
