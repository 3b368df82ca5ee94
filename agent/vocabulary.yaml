# The words of a question about health. Any other word may name something that no reading shows.
# English words are split at spaces. `ordinary` ones are also known with -s, -ed, -ing and -ly.

# What only some readings speak to: metrics of a kind or with a name, or the state of instances.
topics:
  latency:
    kinds: [latency]
    words: >-
      slow slower slowly slowness slowing slowdown slowdowns sluggish laggy latency latencies p50
      p75 p90 p95 p99 p999 fast faster speed snappy responsive performance perf hanging hangs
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
  503s 504s 报错 错误 失败 超时 挂 宕机 不可用 崩 坏

# These ask whether something is so: the first at an end of a clause, the second anywhere in it.
# Without one, or with a word that asks why, a failure that is spoken of is a complaint.
asking: is are was were has have do does did 吗 么 没
wondering: any anything anywhere whether if check no nothing 有没有 是否 是不是 有无 没有
asking_why: why 为什么 为啥 怎么回事 咋回事 原因

ordinary: >-
  a about actually after afternoon again ago ahead alarm alert alive all almost already alright also
  am an and another answer any anybody anymore anyone anything anyway anywhere api app application
  are aren around as asap ask at attention awake aware away back backend bad be because bed been
  before begin began behave being below better big bit board bot both bother boring bro btw buddy
  burn but by call calm came can cannot care case catch caught cause change chance cheers check clean
  clear close cluster coffee come concern condition confirm continue cool cope correct could couldn
  current curious d day deal deep degrade degraded demo deploy deployment detail diagnose did didn
  different dig do does doesn don done double dude during each earlier early either elevated else end
  enough entire env environment even evening ever every everyone everything everywhere exactly expect
  explain eye far fare feel felt few figure find fine finish fire first fishy fix fleet folks for
  found friday from front funky further get give given glance go gone gonna good got gotta great
  green guess gut guy had half hand handle handoff handover happen happy has hasn have haven he head
  health healthy heavy hello help here hey hi high higher hit hiya hmm hold home hope hour how i idea
  if impact in incident indeed instead into investigate is isn issue it itself just k8s keep kind
  kinda know kubernetes last late lately later latest least leave left let level life like little
  live ll load log lol long look looks lot lunch m made main make man many mate matter may maybe me
  mean merge metric midnight might min mind minute moment monday monitor more morning most much must
  my myself namespace near need nervous never new next nice night no nominal noon normal normally not
  note nothing notice now number odd of off oh ok okay on once oncall one only operate operational or
  ordinary other our ours out over overall overload overnight overview page pager paranoid part past
  peek people per percent picture ping platform please pls plz point possible post pre pressure pretty
  probably problem prod production pulse push quick quiet quite r rate rather re read ready real
  really reason reassure recent recheck recover red release remain report request resource respond
  response rest restart return review right rise rn roll rollback rolled rollout root rule run s safe
  same sanity saturday saw say scale scan sec second see seem seen serve server service settle shape
  shift ship should shouldn show side sign since sitrep situation sleep smooth snapshot so solid some
  someone something somewhere soon sorry sort sound speak spike spot stable stack staging stand
  standup start state status stay steady still stop strange stress struggle stuff such sudden summary
  sunday sup suppose sure survive suspect suspicious svc sweep system t take talk team tell than thank
  that the their them then there these they thing think this those though thought throw thursday thx
  till time to today tonight too took touch trend trouble troubleshoot try tuesday turn ty u ugh um
  under unhappy unhealthy unstable until unusual up update ur urgent us usage use usual utilisation
  utilization ve verify versus very vibe vital vs wait wake wanna want warning was wasn watch
  watchmate way we wednesday week weekend weird well went were weren what whats when where whether
  which while who whole why will with within without woke won wonder work workload worry worried
  worse worth would wrap wrong wtf y ya yeah yes yesterday yet yo you your zero abnormal anomaly
  anomalies hows im dont isnt cant atm eod fyi omg pm utc
  的 了 吗 么 呢 吧 啊 呀 哈 嘛 啦 哦 是 不 没 有 在 还 都 也 又 就 很 太 挺 再 和 跟 与 或 把 被 给 对 从 到 后 前 中
  上 下 里 个 些 点 这 那 哪 啥 咋 我 你 您 它 们 请 帮 看 查 好 行 高 多 少 大 出 变 要 想 能 会 说 过 着 得 地 刚 先
  一 二 两 三 四 五 十 半 快 稳 跑 活 正常 异常 问题 健康 状态 状况 情况 怎么 怎样 如何 什么 为什么 为啥 回事 原因 根因
  现在 目前 当前 今天 今早 今晚 昨天 昨晚 早上 上午 中午 下午 晚上 夜里 凌晨 最近 刚才 刚刚 之前 之后 以来 以后 开始 小时
  分钟 时间 一切 所有 全部 整体 总体 整个 各个 其他 别的 服务 系统 应用 接口 请求 响应 线上 生产 测试 预发 环境 集群 检查
  排查 巡检 分析 确认 调查 定位 麻烦 帮忙 谢谢 辛苦 你好 大家 早 兄弟 是否 有无 可以 可能 应该 需要 还是 或者 而且 但是 已经
  一直 突然 好像 感觉 觉得 担心 放心 注意 关注 告警 报警 日志 指标 监控 运行 稳定 恢复 故障 事故 发布 发版 上线 部署 回滚
  重启 扩容 升高 上升 飙 涨 增加 率 使用 占用 负载 压力 资源 这边 那边 边 样 事 儿 值班 交班 接班 下班 睡觉 睡 准备 周末
  汇报 报告 顺便 简单 排除 不要 别 任何 地方 完 扛 撑 住 否 无 比 平时

# Of another bot's message. It is taken for a firing alert unless it only brings good news.
recoveries: resolved recovered recovery cleared ok 已恢复 恢复 已解决
good_news: >-
  finished completed complete succeeded successful successfully success passed deployed released
  merged started 完成 成功 通过
bad_news: >-
  firing alert alarm critical warning error errors fail failed failing failure not no never down low
  high rate below above 告警 报警 失败 未 率
