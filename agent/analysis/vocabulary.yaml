# The words by which the ranking knows errors, dependencies and metrics.
# Each entry is a regular expression, or a list of them of which any may match. <name> stands for
# the entry of that name in the same section. Case is ignored, except under `hosts`.

# The kinds of error. One line may be of several.
errors:
  cut_off: connection (refused|reset)|no route to
  cannot_connect:
    - <cut_off>|refused|unreachable|connection (attempt )?(reset|closed|error|failed|lost)
    - link failure|no such host|unknown ?host|(service|or) not known|gone away
    - (connect|dial)\b.{0,40}time(d )?out|ECONN\w+|ENOTFOUND|ETIMEDOUT
    - (fail\w* to|unable to|cannot|could not|can't) (connect|reach|resolve)
    - too many (connections|clients)|max number of clients|connection slots
    - 连接失败|拒绝连接
  timed_out: time(d)? ?out|deadline.?exceeded|超时
  # The other end is gone, full or failing. A bad query or a wrong password is the caller's own.
  call_failed:
    - <cannot_connect>|<timed_out>
    - unavailable|no (\w+ ){0,2}(available|alive|upstreams?|endpoints)|circuit.?breaker|不可用
    - too many requests|bad gateway|\b50[234] [A-Z]|(status|code|returned)\W+50[234]\b
  # It may be any number, so it says whom to blame for an error, and makes no line an error.
  bad_status: server error|(?<![\w.:/-])(429|50[0234])(?![\w./-])
  failed_request: '" (5\d\d|404) '
  # The failure is surely another's. A timeout, or a full server, may be the author's own.
  relayed: <cut_off>|<failed_request>|upstream|bad gateway|rpc error
  # The program or its surroundings broke, as opposed to one request being turned down.
  breakage:
    - <call_failed>|<failed_request>
    - exception|traceback|panic|fatal|exhaust|too many|out of|failed to (start|bind)|异常|耗尽
  # What a caller sees of a policy that stops it, or of a route that leads astray.
  kept_out:
    - <call_failed>|<shortage>|<no_such_name>|name resolution|EAI_AGAIN|EHOSTUNREACH|upstream|RBAC|forbidden
    - (?<![\w.:/-])(40[34]|413|50[0234])(?![\w./-])|fault filter|socket hang up|unimplemented
  bug: Null(Pointer|Reference)Exception|\b(Type|Attribute|NoMethod|Reference|Name)Error\b|IndexOutOf|nil pointer deref
  # The error came back from a server, a cloud or an API that the logger called.
  outgoing:
    - https?://|upstream|rpc error|calling|\bcalls? to|client.?error|respon(se|ded)|returned|status.?code|HTTP[ /]?\d|\bapi\b
    - sql|jdbc|psycopg|\bpq:|PG::|using password|password authentication|ORA-\d|amqp|redis|mongo|kafka|\bnats\b|smtp|sasl|ldap
    - (?-i:WRONGPASS|NOAUTH|NOPERM|ACCESS.REFUSED)|boto|\baws|amazon|arn:|\bs3\b|azure|google|oauth|invalid_(grant|client)
    - ExpiredToken|Throttling|SlowDown|LimitExceeded|InvalidAccessKeyId|SignatureDoesNotMatch|调用|请求.{0,20}返回
  dying:
    - (fail\w*|unable) to (start|boot|bind|listen)|(error|failed) (starting|during start)
    - start.?up (fail|error|abort)|(run|start|boot) failed|already in use|EADDRINUSE
    - \bpanic:|fatal error|segmentation fault|core dumped|out.?of.?memory|启动失败
  no_such_name: 'no such host|unknown ?host|not known|ENOTFOUND|resolve|lookup '
  # Too vague to blame the resolver, and enough to have it read.
  lookup: <no_such_name>|name ?resolution|getaddrinfo|\bdns|:53\b|域名解析
  own_mistake: access denied|authentication fail|invalid (credentials|password)|unauthori[sz]ed|NOAUTH
  resource: pool|connections?|threads?|workers?|handles?|descriptors?|sockets?|slots?
  shortage:
    - <resource>\b.{0,40}\b(exhaust|deplet|starv|limit reached|limit exceeded|is full)
    - (exhausted|out of|no (free|idle|available|more)) (\w+ ){0,2}<resource>
    - time(d )?out.{0,40}\b(acquir|borrow|waiting for|obtain|get)\w* (\w+ ){0,3}<resource>
    - (could not|cannot|unable to|failed to) (acquire|borrow|create new) (\w+ ){0,3}<resource>
    - pool.?(timeout|exhausted)|QueuePool limit|connection is not available
    - too many open files|EMFILE|can't start new thread|(连接池|线程池|句柄).{0,10}(耗尽|已满)
  # A pool is empty, too, when the other end cannot be reached, and no restart mends that.
  exhausted: \A(?!(?s:.*)(connect[^\n]{0,80}refused|no route to host|no such host|unknown ?host))(?s:.*?)<shortage>
  out_of_memory: out.?of.?memory|\bOOM|\bMemoryError|cannot allocate memory|heap space|内存(溢出|不足)
  shedding:
    - overload|\bshed|queue\b.{0,20}\bfull|too many requests|too busy|at capacity|reject|throttl
    - \b(429|503)\b|过载|限流
  waiting: lock|wait|slow|stall|time.?out|timed|cancel|\b\d{4,}(\.\d+)? ?ms|锁|等待|慢|超时
  leak: leak detect|connection leak|连接泄[漏露]
  empty_or_locked: \b(total|active|in.?use|open)\W{1,2}0\b|lock wait|deadlock|\block(ed| timeout)|锁

texts:
  # A log line that says that the process has started.
  started:
    - \blistening\b|\bto listen on|\b(server|service|application) (has )?started
    - \bstarted .{0,40}(port|seconds)|\bstarting .{0,40}\b(server|service|application)
    - ready to accept|启动(完成|成功)
  # It says that something failed, and leaves the reason to another line.
  banner:
    - (application|startup|server|process|worker|container|job|task|run)\W+(\w+ ){0,2}(failed|exit\w*|stopped|aborted)( to (start|boot))?\W*$
    - error starting (application ?context|tomcat)|^\W*(description|action|details?|exiting|shutting down|aborting|error|fatal)\W*$
    - ^(exit (status|code) \d+|npm (ERR!|error) (code|path|errno|command|a complete log)|node\.js v\d|goroutine \d|stack ?trace)
    - ^\W*(unhandled|uncaught) (exception|error)\W*$|crashed - waiting|rake aborted|^tasks. TOP|received (signal|SIG)|启动失败\W*$
  # The symptom that an alert or a question reports.
  slow: slow|latency|response.?time|\blag|\bp9\d|慢|延迟|耗时
  failing: error|fail|availab|success|unreach|down\b|tim(e|ed|ing).?out|\b5(xx|\d\d)|错|失败|可用|超时
  # In a postmortem: a quotation that is an error, and a line that was pasted from a log.
  quoted_error:
    - error|exception|fail|fatal|panic|refused|time(d )?out|unavailable|exhaust|denied|cannot
    - could not|unable|\b(5\d\d|404)\b|异常|失败|错误|超时
  log_line: (?-i:\b(ERROR|FATAL|CRITICAL|WARN(ING)?)\b|\w(Exception|Error):|panic:)
  # A symptom in plain words, with a figure after it.
  measured: (?<![a-z_])(latency|response time|(error|success) rate|延迟|耗时|响应时间|错误率|成功率)(?![a-z_])(?=[^\d.;,。；，]{1,16}\d)
  # What tells no service's name, and no route, from another.
  generic_ending: '[-_. ]?(service|svc|server)$'
  route_noise: api|v\d+|rest|

# How their clients' errors read, and how services that run them are named. The first match decides.
technologies:
  - {name: redis, errors: 'redis|jedis|lettuce|valkey|:6379\b', services: redis|valkey|cache}
  - {name: memcached, errors: 'memcache|:11211\b', services: memcache|cache}
  - {name: kafka, errors: 'kafka|:9092\b', services: kafka|broker}
  - {name: rabbitmq, errors: 'rabbit|amqp|:5672\b', services: rabbit|mq\b|broker}
  - {name: elasticsearch, errors: 'elasticsearch|opensearch|:9200\b', services: elastic|opensearch}
  - {name: mongodb, errors: 'mongo|:27017\b', services: [mongo, &database db\b|database|rds\b]}
  - {name: postgres, errors: 'postgres|psycopg|psql|\bpq:|:5432\b', services: [postgres|\bpg, *database]}
  - {name: mysql, errors: 'mysql|mariadb|:3306\b', services: [mysql|maria, *database]}
  - name: database
    errors: jdbc|sql|database|\bdb\b|hikari|QueuePool|ActiveRecord|数据库
    services: [sql|postgres|maria|oracle, *database]

hosts:
  resolvers: (^|[-.])(core|kube-?|node-local-|local)dns($|[-.](?!autoscaler))|^(dns|dns-default|unbound|dnsmasq)$
  consumers: worker|consumer|processor|listener|subscriber|sidekiq
  name: '[a-z][a-z0-9-]{0,62}(?:\.[a-z0-9-]{1,63}){0,8}'
  domain: '[a-z][a-z0-9-]{0,62}(?:\.[a-z0-9-]{1,63}){0,7}\.[a-z]{2,20}'
  end: (?![\w(@-]|\.\w)
  # Where a failed call went, likeliest first. The group is the host.
  called:
    - \b[a-z][\w+]{1,20}://(?:[^\s/@]{1,200}@)?(<name>)<end>
    - \b(?:to|tcp|from|at|on|calling|ECONNREFUSED|refused:) ["']?(<name>):\d{2,5}\b
    - \b(?:to|from|calling|call|reach|resolve|contacting) ["']?(<domain>)<end>
    - '(?:\blookup |UnknownHostException: |ENOTFOUND |\bhost[= ]["''])(<name>)<end>'
    - \b(?:server on|server at|host name) ["'](<name>)["']
  # Anybody's public host may begin so, and is no service of that name here.
  public_prefix: (?<![\w.-])(?:api|www|app|web|hooks|smtp|mail|email|auth|login|oauth|storage|checkout|gateway)\.(?=[\w-]+\.(?!svc|local|cluster)[a-z]{2,})
  # Nor is a path at a public host, as in /v1/orders.
  public_path: (https?://[\w.-]+\.(?:com|net|org|io|cn|dev|ai|co|cloud|example)(?::\d+)?)/\S*
  # With no host in it, an error of a vendor's SDK still has the vendor's name.
  vendor: >-
    (?i:(?<![a-z/])(stripe|paypal|braintree|adyen|klarna|plaid|mollie|razorpay|alipay|wechatpay|twilio|vonage|sendgrid|mailgun|postmark|mailchimp|auth0|okta|algolia|openai|anthropic|cloudinary|shopify|salesforce|hubspot|zendesk|mapbox|shippo|easypost|firebase|aliyun|tencentcloud))
  # The visitor's page, a request as it came in, or a pointer to a manual.
  not_called:
    - (?i:(?:referr?er|origin|request|see|see also|visit|at:|docs?|info\w*|details)\W{1,4}\S*://\S+)
    - (?i:HTTP/[\d.]+" \d{3} \d+ "[^"]*" "[^"]*")
  not_a_host:
    - localhost|unix|^(java|javax|com|org|net|io)\.
    - \.(py|go|js|ts|java|rb|php|rs|cs|cc|c|kt|scala|conf|json|ya?ml|xml|log|txt|csv|sock|html)$
  internal: ^[^.]*$|\.(local|svc)$

# Whole words of a metric's name, which is first put in lower case with spaces between its words.
metrics:
  share: percent\w*(?<!ile)|pct|ratio|util\w*|fraction|share|availability|saturation
  percent: percent\w*|pct
  milliseconds: ms|millis\w*
  seconds: s|secs?|seconds
  limit: limits?|capacity|quota|max (conn\w*|fds|threads|workers)|(pool|conn\w*) max
  outbound: client|upstream|outbound|outgoing|egress
  headroom: free|freeable|idle|avail|available|remaining
  bounded:
    - pools?|conns?|connections?|fds?|descriptors?|handles?|open files|threads?|workers?
    - sockets?|sessions?|slots?|permits?|hikaricp
  backlog: queue\w*|backlog|pending|waiting|waiters|lag
  waiting: wait\w*|pending|timeouts?
  longest_transaction: (longest|oldest) (transaction|tx|query)
  # The first match decides, so "request_errors" is errors and "pool_wait_ms" is saturation.
  kinds: !!pairs
    - other: bucket|created|uptime|timestamp|start time|info|budget|retrans\w*
    - traffic: (duration|latency)( \w+)? count$
    - errors:
        - \w*errors?|errs?|fail\w*|faults?(?<!page faults)|exceptions?|5 ?xx|50[0234]$
        - timeouts?|timed out|reject\w*|dropped|shed|throttles|unhealthy|unsuccessful
    - traffic: success\w* (requests?|count|total)$
    - success: success\w*|availability|apdex|^up$|healthy
    - other: <limit>|pool size|mem(ory)? total( bytes)?$
    - cpu: cpu\w*|cfs|load ?(avg|average|1|5|15)
    - memory: mem|memory|heap|rss|swap|working set
    - latency: (connect|connection) (time|duration|latency)
    - saturation: <bounded>
    - latency: \w*latency|duration|(response|request|resp|service) time|rtt?|elapsed
    - saturation:
        - <backlog>|in ?flight|in progress|in use|busy|concurren\w*|saturation|util\w*|goroutines
        - (active|running) (requests|queries|transactions|calls)
        - (requests|queries|transactions|calls) (active|running)
        - (disk|filesystem|fs|storage|volume|pvc|inodes?)( space| stats)? (usage|used|free|avail\w*|full|percent|pct)
    - other: bytes|size|network|packets|disk|gc
    - traffic:
        - requests?|reqs?|[rqt]ps|[rq]pm|ops|throughput|traffic|workload|calls|invocations
        - queries|transactions
    - latency: p\d{2,3}|<milliseconds>|delay

# Anywhere in a metric's name as it is written: its labels, and Chinese, which has no spaces.
written_metrics:
  failed_status: (status|code)\w*\s*=~?\s*["']?(5[\dx.]{2}|error)
  share: (使用|占用|利用)率
  backlog: 队列|积压
  kinds: !!pairs
    - errors: 错误|失败|异常|超时
    - success: 成功率|可用率
    - latency: 延迟|耗时|响应时间
    - memory: 内存
    - saturation: 连接|<backlog>|线程|句柄|(磁盘|存储).*(使用|占用|利用)
    - traffic: 请求|流量|吞吐
