ask.alert:
  en: "Which alert?"
  zh: "哪条告警？"
ask.answered:
  en: "That question has been answered already."
  zh: "这个问题已经回答过了。"
ask.count:
  en: "How many? {service} has {count} now."
  zh: "调整到几个？{service} 现在有 {count} 个实例。"
ask.environment:
  en: "Which environment?"
  zh: "哪个环境？"
ask.hours:
  en: "{count} h"
  zh: "{count} 小时"
ask.instance:
  en: "Which instance?"
  zh: "哪个实例？"
ask.meaning:
  en: "I'm not sure what you mean. Pick one, or put it another way."
  zh: "我不太确定你的意思。请选一个，或换个说法。"
ask.meaning.confirm:
  en: "I'm not sure that you are asking me to do this. If so, pick it, and I will post a card."
  zh: "我不确定你是不是要我执行这个操作。是的话请选择，我会发审批卡片。"
ask.meaning.investigate:
  en: "Investigate"
  zh: "排查"
ask.meaning.question:
  en: "Answer the question"
  zh: "回答问题"
ask.minutes:
  en: "For how long? The most is {hours} hours."
  zh: "多长时间？最长 {hours} 小时。"
ask.not_yours:
  en: "That question is for {person}. Mention me with your own."
  zh: "这个问题在等 {person} 回答。你可以 @ 我另行提问。"
ask.revision:
  en: "No earlier revision is tagged {version:code}. Which one?"
  zh: "没有标签为 {version:code} 的历史版本。回滚到哪一个？"
ask.revision.one:
  en: "Revision {revision}: {tags}"
  zh: "版本 {revision}：{tags}"
ask.service:
  en: "Which service?"
  zh: "哪个服务？"
ask.service.meant:
  en: "No service is called exactly {name:code}. Did you mean {options:list}?"
  zh: "没有正好叫 {name:code} 的服务。你是指 {options:list} 吗？"
ask.service.or_type:
  en: "Which service? If it is not here, reply with its name."
  zh: "哪个服务？如果不在其中，请直接回复服务名。"

gap.too_far_back:
  en: "Anything before the last {hours} hours, which is as far as I look back"
  zh: "最近 {hours} 小时之前的情况（最多只能回看这么久）"

recall.bad_filter:
  en: "I cannot read that filter. {why}"
  zh: "无法理解这个筛选条件。{why}"

refusal.cannot_run:
  en: "I cannot run {name:code}. I run only the commands and tools that are listed in my configuration."
  zh: "我无法运行 {name:code}。只能运行配置中列出的命令和工具。"
refusal.cannot_run.others:
  en: "I cannot run {name:code}. The nearest that I can: {known:list}."
  zh: "我无法运行 {name:code}。可以运行的工具中最接近的有：{known:list}。"
refusal.elsewhere:
  en: "{service} is not in {asked}. I know it in: {known:list}."
  zh: "{asked} 环境中没有 {service}。它在：{known:list}。"
refusal.never_suspected:
  en: "Noted. I watch no {name} here, so none was among my suspects."
  zh: "收到。这里没有配置{name}，它本来就不在怀疑范围内。"
refusal.unknown_environment:
  en: "I don't know an environment called {name:code}. I know: {known:list}."
  zh: "没有名为 {name:code} 的环境。已知的环境：{known:list}。"
refusal.unreadable_arguments:
  en: "I could not read the arguments. Write them as name=value, or as one JSON object."
  zh: "无法解析参数。请写成 name=value，或一个 JSON 对象。"
refusal.incomplete:
  en: "Something is missing. Say it as in: {example:code}"
  zh: "还缺少参数。请这样说：{example:code}"
refusal.no_revision_named:
  en: "I know of no earlier revision of {service}, so none that is {version:code}."
  zh: "{service} 没有更早的版本记录，找不到 {version:code}。"
refusal.nothing_to_silence:
  en: "No alert is firing that is not silenced already."
  zh: "当前没有未静默的告警。"
refusal.nothing_to_silence.of:
  en: "No alert of {service} is firing that is not silenced already."
  zh: "{service} 当前没有未静默的告警。"

undo.by_hand:
  en: "I cannot take back “{action}” myself; {how}."
  zh: "“{action}”我无法自行撤销；{how}。"
undo.cannot:
  en: "My last change here was “{action}”, which cannot be undone."
  zh: "我在这里的上一个操作是“{action}”，它无法撤销。"
undo.nothing:
  en: "I have changed nothing in this thread. Say so in the action's own thread, or name what you want, as in “scale orders to 2”."
  zh: "我在这个话题里没有做过任何变更。请到那个操作所在的话题里说，或直接说要做什么，例如“把 orders 缩容到 2”。"
undo.under_way:
  en: "“{action}” is running now. Ask again once it has ended."
  zh: "“{action}”正在执行，结束后再说一次即可。"
undo.waits:
  en: "There is nothing to undo: “{action}” has not run. An approver can press Deny on its card, or it will expire."
  zh: "没有需要撤销的操作：“{action}”还没有执行。审批人可以在卡片上点“拒绝”，或等它过期。"
