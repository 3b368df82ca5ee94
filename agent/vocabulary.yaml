# The words of a question about health. Any other word may name something that no reading shows.
# English words are split at spaces. `ordinary` ones are also known with a common ending.

# What only some readings speak to: metrics of a kind or with a name, or the state of instances.
topics:
  latency:
    kinds: [latency]
    words: >-
      slow slower slowly slowness slowing slowdown slowdowns sluggish laggy latency latencies p50
      p75 p90 p95 p99 p999 fast faster speed snappy responsive performance perf hanging hangs
      longer quicker
      慢 卡顿 卡 延迟 延时 时延 耗时 响应时间 性能 速度
  cpu:
    kinds: [cpu]
    words: cpu cpus throttled throttling hot 处理器
  memory:
    kinds: [memory]
    words: memory mem ram heap leak leaks leaking 内存 泄漏 泄露
  traffic:
    kinds: [traffic]
    words: traffic qps rps tps throughput 流量 请求量 吞吐
  instances:
    status: true
    words: >-
      pod pods replica replicas instance instances container containers process processes restarts
      restarting crash crashes crashed crashing crashloop crashloops crashlooping crashloopbackoff
      looping oom ooms oomed oomkill oomkilled oomkills killed evicted eviction evictions flapping
      bouncing 实例 副本 容器 进程 崩溃 驱逐
  disk:
    named: disk|volume|filesystem|fs|storage|inodes?
    words: disk disks pvc pvcs volumes storage filesystem inode inodes 磁盘 硬盘 存储
  queue:
    named: queue\w*|backlog|lag
    words: queue queues backlog lag lagging 队列 积压 堆积
  connections:
    named: pools?|conns?|connections?
    words: pool pools connection connections 连接池 连接数

# What logs and error metrics speak to, of a service that is named.
failures: >-
  fail fails failed failing failure failures error errors errored erroring exception exceptions
  broken broke down dead died dying outage timeout timeouts timing unavailable 5xx 5xxs 500s 502s
  503s 504s 502 503 504 报错 错误 失败 超时 挂 宕机 不可用 崩 坏

# These ask whether something is so: the first at an end of a clause, the second anywhere in it.
# Without one, or with a word that asks why, a failure that is spoken of is a complaint.
asking: is are was were has have do does did 吗 么 没
wondering: any anything anywhere whether if check no nothing 有没有 是否 是不是 有无 没有
asking_why: why 为什么 为啥 怎么回事 咋回事 原因

# What "is the … ok?" may ask after, besides a service or a topic.
subjects: >-
  it there this that they we you i all any anything anyone anybody everything everyone something
  someone nothing thing stuff life prod production staging environment env system site website
  service app application api backend platform cluster stack fleet infra deploy deployment release
  rollout rollback hotfix restart upgrade update change fix incident issue problem alert log metric
  status health load situation request response either both 网站 站点

# A statement with one of the first is a complaint, unless the speaker only hedges, or says that a
# named service is not well.
denials: not t no never nobody cannot cant didn doesn won isn isnt dont 不 没 没有
hedges: >-
  sure idea rush worry worries urgent know think tell remember deal alert alerts alarm page pages
  sleep problem problems issue issues mind want need please if whether check confirm just
  确定 不确定 知道 清楚 放心 告警 报警 事 问题 异常 不错 不要 不过 是否 排除 别
wellness: >-
  healthy working work works responding respond ok okay well right good fine up normal happy stable
  running restarts restarting alive alright green quiet calm clean clear safe solid smooth steady
  正常 对劲 好 行 稳定 响应 稳 平稳 健康 顺利 良好 还行 不错

# A message with none of these, and no word of wellness, failure or a topic, is not about health.
checking: >-
  check recheck look see investigate diagnose troubleshoot inspect examine assess review scan sweep
  verify confirm peek glance eyeball dig poke status state health sitrep rundown lowdown summary
  overview recap update pulse vital condition shape situation how hows wrong problem issue trouble
  alert alarm incident abnormal anomaly anomalies unusual weird odd strange suspicious worry worried
  concern unhealthy unstable degraded flaky fire behave hold cope recover happen happening anything
  everything spike restart load log metric cause quick going doing news act fix tell think
  看 查 看看 看下 瞅 瞧 瞄 扫 检查 排查 巡检 分析 确认 调查 定位 状态 状况 情况 现状 概况 怎么 怎样 如何 咋
  问题 异常 事 故障 告警 报警 恢复 重启 日志 指标 监控 毛病 动静 风险 表现 原因 根因 回事 波动 抖动 负载

ordinary: >-
  a abnormal about above absolutely acceptable across actually after afternoon afterwards again ago
  ahead alarm alert alive all almost along already alright also although always am among an and
  anomalies anomaly another answer any anybody anyhow anymore anyone anything anyway anywhere api
  app apparently application are aren around as asap ask assess at atm attention average awake aware
  away back backend bad barely baseline basically be became because become bed been before began
  begin behave being believe below better between beyond big bit blip board boring boss bot both
  bother break briefly bro btw buddy budget build bump burn busy but by call calm came can cannot
  cant capacity care case catch caught cause chance change chart check cheers chug claim clean clear
  climb clock close cluster coffee come comfortable coming commit concern condition confirm continue
  cool cope correct could couldn count couple creep cruise curious current cut d daily dashboard day
  deal dear decent deep definitely degrade degraded demo deploy deployment detail diagnose did didn
  different dig dinner dip do dodgy does doesn doing don done dont double dozen drift dude dumb dunno
  during each earlier early eight either elevated else end enough entire entry env environment eod
  especially even evening ever every everyone everything everywhere exactly examine excellent expect
  explain extra eye eyeball far fare feel feeling felt few fewer figure final find fine finish fire
  first fishy five fix flaky flat fleet flight folks for forget found four fresh friday friend from
  front fully funky funny further fyi general generally get getting gimme give given glance glitch
  go going gone gonna good got gotta grab graph great green grow guess gut guy had hadn haha half
  hand handle handoff handover hang happen happy has hasn have haven having he head headroom health
  healthier healthy hear heard heavy hello help her here herself hey hi hiccup high higher him
  himself his hit hiya hm hmm hold home honestly hope hopefully hotfix hour how hows huge huh hum
  hunch hurt i idea idle if im imagine impact impression in incident indeed indicator inside inspect
  instead into investigate is isn isnt issue it its itself jump just k8s keep kill kind kinda kindly
  know kubernetes land laptop large last late lately later latest launch lead least leave left lemme
  less let level life like limit line literally little live ll load log logging lol long lookin lose love look looks
  lot lowdown lower lunch m made main major make man manager many margin mate matter max may maybe
  me mean meanwhile meeting mention merge metric midnight might min mind mine minor minute moment
  monday monitor month more morning most mostly move much must mustn my myself n nah namespace nasty
  near need needn neither nervous never new next nice night nine no nobody noise noisy nominal none
  noon nope nor normal normally not note nothing notice now number odd of off offline often oh ok
  okay old omg on oncall once one ongoing only oops operate operational or ordinary other our ours
  ourselves out over overall overload overnight overview page pager pal paranoia paranoid part
  particular past patch peace peak peek people per percent percentile perfect perhaps phone picture
  ping platform please plenty pls plz pm point poke possible post pr pre pressure pretty previous
  prior probably problem prod production pulse purr push put quick quickly quiet quite r random
  range rate rather re read reading ready real really reason reassure recap recent recheck reckon
  recover red refactor regards regular release reliable remain remember report request resource
  respond response rest restart return review right rise rn roll rollback rolled rollout room root
  rotation routine rule run rundown s safe said same sanity saturday saw say scale scan scary sec
  second see seeing seem seen seriously serve server service set settle seven several shaky shape
  she shift ship should shouldn show sick side sigh sign signal silly simply since sir sitrep
  situation six sketchy sla sleep slightly slo small smooth snapshot so solid some someone something
  sometimes somewhat somewhere soon soonish sorry sort sorta sound spam speak specific spike spot
  stable stack staging stand standup start stat state status stay steady still stop strange stress
  stressed struggle stuff stupid such sudden suffer summary sunday sup suppose supposedly sure surge
  survive suspect suspicious svc swear sweep symptom system t tad tail take talk team tell ten than
  thank thanks thankyou that the their them themselves then there these they thing think thinking
  third thirty this those though thought three threshold through throw thursday thx tick till time
  tiny to today told tomorrow tonight too took totally touch toward trend trouble troubleshoot try
  tuesday turn twenty two ty u ugh ugly um under unhappy unhealthy unless unstable until unusual
  up upcoming update upgrade upon ur urgent us usage use usual usually utc utilisation utilization
  ve verify version versus very vibe vital vs wait wake wanna want warning was wasn watch watchmate
  way we wednesday week weekend weird well went were weren what whats when whenever where whether
  which while who whole whom whose why will wish with within without wobble woke won wonder wonky
  work workload worried worry worrying worse worth would wow wrap write wrong wtf y ya yeah year yep yes
  yesterday yet yikes yo you your yours yourself yup zero
  的 了 吗 么 呢 吧 啊 呀 哈 嘛 啦 哦 是 不 没 有 在 还 都 也 又 就 很 太 挺 再 和 跟 与 或
  把 被 给 对 从 到 后 前 中 上 下 里 个 些 点 这 那 哪 啥 咋 我 你 您 它 们 请 帮 看 查 好
  行 高 多 少 大 出 变 要 想 能 会 说 过 着 得 地 刚 先 一 二 两 三 四 五 十 半 快 稳 跑 活
  正常 异常 问题 健康 状态 状况 情况 怎么 怎样 如何 什么 为什么 为啥 回事 原因 根因 现在 目前 当前 今天
  今早 今晚 昨天 昨晚 早上 上午 中午 下午 晚上 夜里 凌晨 最近 刚才 刚刚 之前 之后 以来 以后 开始 小时
  分钟 时间 一切 所有 全部 整体 总体 整个 各个 其他 别的 服务 系统 应用 接口 请求 响应 线上 生产 测试
  预发 环境 集群 检查 排查 巡检 分析 确认 调查 定位 麻烦 帮忙 谢谢 辛苦 你好 大家 早 兄弟 是否 有无
  可以 可能 应该 需要 还是 或者 而且 但是 已经 一直 突然 好像 感觉 觉得 担心 放心 注意 关注 告警 报警
  日志 指标 监控 运行 稳定 恢复 故障 事故 发布 发版 上线 部署 回滚 重启 扩容 升高 上升 飙 涨 增加 率
  使用 占用 负载 压力 资源 这边 那边 边 样 事 儿 值班 交班 接班 下班 睡觉 睡 准备 周末 汇报 报告 顺便
  简单 排除 不要 别 任何 地方 完 扛 撑 住 否 无 比 平时 刚发 发 版 版本 发完 新 旧 掉 跌 降 下降
  抖 抖动 波动 毛刺 尖刺 突增 暴涨 飙升 飙高 偏高 偏 过高 满 打满 爆 看看 看到 看下 瞅 瞧 瞄 盯 扫
  眼 一下 一眼 确定 不确定 眼花 错觉 怀疑 听说 有人 同事 老板 领导 他 她 问 讲 告诉 知道 清楚 记得 嗯
  额 呃 哎 唉 喂 嘿 哥 哥们 大佬 老师 劳驾 拜托 求 赶紧 马上 立刻 尽快 等 等会 待会 一会 会儿 明天
  后天 本周 上周 这周 半夜 傍晚 六 七 八 九 百 几 每 各 全 俩 次 遍 秒 分 天 周 月 号 近 内 间
  时 候 刻 早点 晚 夜 今 昨 为 因为 所以 如果 要是 虽然 不过 然后 那么 这么 这样 那样 这个 那个 哪个
  哪里 哪些 其中 另外 以及 关于 对于 比较 非常 特别 有点 稍微 基本 大概 到底 究竟 真 确实 其实 反正 总
  只 才 已 正 正在 仍 仍然 依然 继续 持续 一样 同样 一般 通常 往常 平常 来 去 走 做 搞 弄 让 用 当
  像 算 见 起 起来 下来 出来 出现 发生 存在 影响 导致 造成 变化 变动 变更 改动 改 升级 更新 合并 推
  灰度 代码 健康度 稳当 平稳 良好 顺利 安全 靠谱 不错 还行 行不行 对劲 奇怪 可疑 危险 风险 隐患 毛病
  动静 表现 水位 水平 曲线 趋势 数值 面板 大盘 基线 阈值 容量 余量 高峰 峰值 忙 闲 顶 抗 量 开会 吃饭
  午饭 出门 回家 起床 醒 休假 放假 节前 例行 日常 最后 再次 重新 总结 结论 概况 现状 回复 答 句 话
  安心 踏实 慌 怕

# What Chinese calls the things that services are named after.
glossary: {
  订单: order, 支付: payment, 前端: frontend, 后端: backend, 搜索: search, 网关: gateway, 用户: user,
  库存: inventory, 购物车: cart, 商品: product, 结算: checkout, 认证: auth, 鉴权: auth, 登录: login,
  通知: notification, 消息: message, 邮件: email, 推荐: recommendation, 物流: shipping,
  计费: billing, 账单: billing, 账户: account, 会员: member, 优惠券: coupon, 广告: ads, 评论: review,
  风控: risk, 钱包: wallet, 退款: refund, 短信: sms, 报表: report, 调度: scheduler,
  数据库: db, 缓存: cache,
}

# Of another bot's message. It is taken for a firing alert unless it only brings good news.
good_openings: deployed released merged successfully
good_endings: >-
  finished completed complete succeeded successful successfully success passed deployed released
  merged started 完成 成功 通过
bad_news: >-
  firing alert alarm critical warning error errors fail failed failing failure not no never down low
  high rate below above 告警 报警 失败 未 率
