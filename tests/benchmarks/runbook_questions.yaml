# Questions as somebody on call might put them, each with the pages that answer it.
# Written and labelled by a model, from the pages' names and headings.
prometheus-operator:
  Chinese questions:
    容器反复崩溃重启: [KubePodCrashLooping]
    节点磁盘空间快满了: [NodeFilesystemSpaceFillingUp, NodeFilesystemAlmostOutOfSpace]
    etcd 集群没有主节点: [etcdNoLeader]
    服务器时钟不同步: [NodeClockNotSynchronising, NodeClockSkewDetected]
    持久卷快写满了: [KubePersistentVolumeFillingUp]
    客户端证书即将过期: [KubeClientCertificateExpiration, KubeletClientCertificateExpiration]
    节点处于未就绪状态: [KubeNodeNotReady]
    告警通知发送失败: [AlertmanagerFailedToSendAlerts, AlertmanagerClusterFailedToSendAlerts]
    命名空间的配额超了: [KubeQuotaExceeded, KubeQuotaFullyUsed]
    自动扩缩容已经到最大副本数: [KubeHpaMaxedOut]
    网卡状态频繁变化: [NodeNetworkInterfaceFlapping]
    进程的 CPU 被限流: [CPUThrottlingHigh]
    文件描述符快用完了: [NodeFileDescriptorLimit]
    磁盘阵列里有一块盘坏了: [NodeRAIDDiskFailure, NodeRAIDDegraded]
    Prometheus 规则计算失败: [PrometheusRuleFailures]
    调度器挂了: [KubeSchedulerDown]
    远程写入跟不上: [PrometheusRemoteWriteBehind]
    各组件的版本不一致: [KubeVersionMismatch]
    一个节点上跑的 Pod 太多: [KubeletTooManyPods]
    定时任务执行失败: [KubeJobFailed]
tidb-zh:
  Chinese questions:
    TiDB 内存占用太高被系统杀掉了: [troubleshoot-tidb-oom]
    写入都集中在一个 TiKV 节点上，自增主键: [troubleshoot-hot-spot-issues]
    Lock wait timeout exceeded 怎么处理: [troubleshoot-lock-conflicts]
    乐观事务提交时写写冲突很多: [troubleshoot-write-conflicts]
    磁盘 IO 很高怎么排查: [troubleshoot-high-disk-io]
    同步任务中断了怎么恢复: [troubleshoot-ticdc]
    Lightning 导入速度太慢: [troubleshoot-tidb-lightning]
    TiFlash 副本一直不可用: [troubleshoot-tiflash]
    数据和索引不一致，报 8133: [troubleshoot-data-inconsistency-errors]
    safe-ts 不推进，读到的延迟变大: [troubleshoot-stale-read]
    读写延迟突然升高，执行计划变了: [troubleshoot-cpu-issues]
    TiProxy 连不上: [troubleshoot-tiproxy]
    tiup 部署时 ssh 认证失败: [tiup-troubleshooting-guide]
    应用端遇到死锁要不要重试: [dev-guide-transaction-troubleshoot, troubleshoot-lock-conflicts]
    tikv-server 启动报错: [troubleshoot-tidb-cluster]
  English questions:
    TiDB was killed for using too much memory: [troubleshoot-tidb-oom]
    write hotspot with an auto-increment primary key: [troubleshoot-hot-spot-issues]
    transactions are blocked waiting for a lock: [troubleshoot-lock-conflicts]
    many write conflicts in optimistic transactions: [troubleshoot-write-conflicts]
    disk I/O usage is very high: [troubleshoot-high-disk-io]
    the replication task was interrupted: [troubleshoot-ticdc]
    the import is too slow: [troubleshoot-tidb-lightning]
    TiFlash replica is never available: [troubleshoot-tiflash]
    data and indexes are inconsistent: [troubleshoot-data-inconsistency-errors]
    read and write latency went up: [troubleshoot-cpu-issues]
    cannot connect to TiProxy: [troubleshoot-tiproxy]
    ssh authentication fails when deploying with tiup: [tiup-troubleshooting-guide]
# No page of either set answers these.
unanswered:
  - why is order-service slow?
  - checkout is returning 502s, can you look?
  - is anything wrong with payments?
  - what happened?
  - why?
  - users cannot log in with Google since this morning
  - emails to customers are bouncing
  - the search page shows stale prices
  - Redis evicts keys and the hit rate dropped
  - RabbitMQ queue is growing, consumers are idle
  - the CDN serves an old version of the app
  - card payments are declined by the acquirer
  - "NullPointerException in CartController.addItem"
  - "upstream timed out while reading response header from upstream"
  - "HikariPool-1 - Connection is not available, request timed out after <*> ms"
  - error rate of the gateway is high
  - 订单服务为什么这么慢？
  - 帮我看下支付是不是有问题
  - 用户收不到短信验证码
  - 首页图片加载不出来
  - 优惠券被重复发放
  - 微信登录回调失败
  - 网关 502 很多
  - 出什么事了？
