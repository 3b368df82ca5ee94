"""What is known about words before any case is stored. A few cases cannot teach it."""

# Grammar, and the words in which people ask.
FILLER = """
    a about after again ago all also am an and another any anyone anything are around as at be
    because been before being between both but by can cannot could did do does doing don during
    each either else even ever every for from get gets getting got had has have having he her here
    him his how however i if in into is isn it its just keep let like ll look lot many may maybe me
    might more most much must my no nor not now of off on once one only onto or other our out over
    per please quite re really same say see seem seen she should similar since so some something
    still such than that the their them then there these they this those though through to too
    under until up us ve very via was we were what when where whether which while who why will with
    within without won would yet you your didn doesn wasn aren happen today yesterday
"""
CHINESE_FILLER = """
    有没有 是不是 为什么 怎么样 怎么办 怎么 什么 以前 之前 遇到 见过 类似 这个 那个 这种 我们
    一下 一直 现在 今天 昨天 是否 可以 出现 发生 导致 大量 很多 帮我 的 了 吗 呢 吧 啊 又 很 都 和
"""

# Said of nearly every incident, so sharing them shows little.
COMMONPLACE = """
    alert api app application bad broken bug call case cause change check client code count critical
    customer debug down error exception fail failure fatal find fix found go high huge hour
    incident increase info investigate issue level line log low main make message metric min minute
    ms new normal occur old outage pattern problem prod production rate report request respond
    response restart return rise root rose run second server service show spike start status stop
    svc system time total try unable use user value warn warning work wrong
    gave give take took went
"""

# Like adverbs, these say how or when somebody came to ask. No case differs by lacking them.
INCIDENTAL = """
    afternoon already always anymore anyway bit evening everyone folks guys hello kind kinda moment
    morning never night often right somehow someone sometimes sort sudden tonight
"""

# The usual wording, and other ways to say it.
SYNONYMS = {
    "timeout": "time out, times out, timed out, timing out, deadline exceeded, 超时",
    "exhausted": "ran out, run out, runs out, running out, used up, depleted, 耗尽, 用完, 打满",
    "memory exhausted": "out of memory, oom, 内存溢出, 内存不足",
    "disk full": "no space left, enospc, 空间不足",
    "full": "filled up, fills up, filling up, 满了, 已满, 写满",
    "latency": "slow, slowly, slowness, sluggish, 延迟, 变慢, 缓慢",
    "lag": "backlog, falling behind, 积压, 堆积",
    "overload": "saturated, saturation, overwhelmed, 过载",
    "deploy": "deployment, deployments, rollout, 发布, 部署",
    "database": "db, 数据库",
    "connection": "conn, conns, 连接",
    "connection pool": "连接池",
    "certificate": "cert, certs, 证书",
    "tls": "ssl",
    "config": "configuration, 配置",
    "kubernetes": "k8s",
    "dns": "域名解析",
    "memory": "mem, 内存",
    "disk": "磁盘, 硬盘",
    "leak": "泄漏, 泄露",
    "expired": "expiry, expiration, 过期",
    "deadlock": "死锁",
    "cache": "缓存",
    "queue": "队列",
    "thread": "线程",
    "network": "网络",
    "gateway": "网关",
    "node": "节点",
    "image": "镜像",
    "crash": "崩溃",
    "restart": "重启",
    "error": "错误, 报错, 异常",
    "fail": "失败, 无法",
    "problem": "问题, 故障",
    "request": "请求",
    "server": "服务器",
    "service": "服务",
}
