# The usual failures that a log line tells of. The first row that matches decides.
#
# words      Regular expressions, of which any may match. Case is ignored, and a match begins a word.
# needs_call Users cause the same words, as with a wrong password. The entry must show an outgoing call.
# lies_with  Where to look next. "own": whoever logged it. "peer": the other end of its call, or the
#            logger if it is that server itself. "store": the same, but the logger unless the line
#            came from a database or the like. "dns": the resolver, if others suffer from it too.
# is_symptom Something else brings it about as a rule, so any other reason comes first.
# any_level  Servers log it as mere information.
# is_cleared_by_restart  Where only some instances have it, replacing those mends it.
# by_load    A release of a client can bring it about in the server.
# by_batch   So can a batch that works the server hard.
# by_change  A release or an edit of the logger can bring it about.
# says, fix  {place} is where it lies, {service} logged it, and {peer} is the other end.
# value      Its group picks a name out of the line, for `fix_with`. It must match only harmless
#            characters, since outside text is never trusted.
# is_edited  The fix is an edit of the workload, which kubectl can open.
# need       What the runtime should give it more of.

clock_skew:
  words:
    - clock.{0,12}(skew|drift|is (ahead|behind))|RequestTimeTooSkewed|signature (expired|not yet current)
    - token used before issued|(token|jwt).{0,40}(not yet valid|not active|in the future)|ImmatureSignature
    - \b(nbf|iat)\b.{0,40}(future|not yet)|NotYetValid|timestamp.{0,30}(too old|outside.{0,15}(tolerance|window))
    - current time \S+ is before|CERT_NOT_YET_VALID|(?<!or )is not yet valid|时钟(偏差|回拨|不同步)|clock moved backwards
  says: {en: "{service} rejects or is refused timestamps: a clock is wrong.", zh: "{service} 的时间戳校验失败：时钟不准。"}
  fix:
    en: "Restore time synchronisation (NTP or chrony) on the machines that {service} runs on."
    zh: "恢复 {service} 所在机器的时间同步（NTP 或 chrony）。"
certificate_expired:
  is_cleared_by_restart: true
  words:
    - cert\w{0,12}\b.{0,40}expired|expired.{0,20}cert|CERT_HAS_EXPIRED|CertificateExpired|NotTimeValid
    - validity check failed|NotAfter:|certificate.{0,10}Expired|证书.{0,6}过期
  lies_with: peer
  says: {en: "The TLS certificate of {place} has expired.", zh: "{place} 的 TLS 证书已过期。"}
  fix:
    en: "Renew the certificate of {place}, and have it load the new one."
    zh: "续期 {place} 的证书，并让它重新加载。"
certificate_name:
  words:
    - certificate is (valid for .{1,200}, not|not valid for)|ALTNAME_INVALID|no subject alternative
    - hostname.{0,60}(mismatch|does(n't| not) match)|CertificateNameMismatch|NotValidForName
  by_change: true
  says:
    en: "{service} calls {peer} by a name that its TLS certificate does not cover."
    zh: "{service} 调用 {peer} 所用的域名不在其 TLS 证书中。"
  fix:
    en: "Reissue the certificate of {peer} with that name, or correct the address in {service}."
    zh: "为 {peer} 重新签发包含该域名的证书，或更正 {service} 中的地址。"
certificate_untrusted:
  is_cleared_by_restart: true
  words:
    - unknown (authority|ca\b|issuer)|self.?signed cert|PKIX path|unable to (get local issuer|verify the first)
    - certificate.verify.failed|UntrustedRoot|UnknownIssuer|bad certificate|certificate required|LEAF_SIGNATURE
  by_change: true
  says:
    en: "The TLS certificate between {service} and {peer} is not trusted."
    zh: "{service} 与 {peer} 之间的 TLS 证书不受信任。"
  fix:
    en: "Add the certificate's CA to the trust store of {service}, or have {peer} serve its whole chain."
    zh: "把签发该证书的 CA 加入 {service} 的信任库，或让 {peer} 提供完整的证书链。"
host_key:
  words:
    - HostKeyMismatch|host key (verification failed|.{0,80}(does not match|has changed|mismatch))|BadHostKey
    - REMOTE HOST IDENTIFICATION HAS CHANGED|knownhosts. key mismatch
  says:
    en: "The SSH host key of {peer} has changed, so {service} refuses to connect."
    zh: "{peer} 的 SSH 主机密钥已变更，{service} 因此拒绝连接。"
  fix:
    en: "Verify the new fingerprint with its owner, and only then update the known_hosts of {service}."
    zh: "先向对方核实新的指纹，再更新 {service} 的 known_hosts。"
tls_mismatch:
  words:
    - wrong.version.number|HTTP response to HTTPS|plain HTTP request was sent|not look like a TLS handshake
    - no (shared cipher|protocols available)|unsupported protocol|alert (protocol.version|handshake.failure)
    - (SSL|TLS)( connection)? (is required|required|off)|insecure transport are prohibited
  by_change: true
  says: {en: "{service} and {peer} do not agree on TLS.", zh: "{service} 与 {peer} 的 TLS 设置不一致。"}
  fix:
    en: "Set the scheme and TLS version in {service} to what {peer} serves."
    zh: "把 {service} 的协议和 TLS 版本改为与 {peer} 一致。"

resolver_failing:
  words:
    - ':53\b.{0,60}(time.?out|refused|misbehaving|unreachable)|server misbehaving|SERVFAIL|EAI_AGAIN'
    - temporary failure in name resolution|(DNS|resolving|name resolution).{0,30}tim(ed? ?out|eout)
    - could not contact DNS|getaddrinfo.{0,30}try again|ResolvTimeout|域名解析超时
  lies_with: dns
  by_change: true
  says:
    en: "DNS lookups fail in {service}: {place} does not answer them."
    zh: "{service} 的 DNS 解析失败：{place} 没有响应。"
  fix:
    en: "Check that {place} is running, and that no network policy keeps {service} from port 53."
    zh: "确认 {place} 在运行，且没有网络策略阻止 {service} 访问 53 端口。"
unknown_host:
  words:
    - no such host|unknown ?host|(service|or) not known|ENOTFOUND|NXDOMAIN|host not found|nodename nor servname
    - could not (resolve|translate) host|unknown \w+ server host|failed to lookup address|produced zero addresses
  is_symptom: true
  by_change: true
  says:
    en: "{service} calls a host name that DNS does not know."
    zh: "{service} 调用的主机名在 DNS 中不存在。"
  fix:
    en: "Correct the address in the settings of {service}, or restore the DNS record or Service of that name."
    zh: "更正 {service} 配置中的地址，或恢复该名称的 DNS 记录或 Service。"

mesh_denied:
  words:
    - "RBAC: access denied|rbac_access_denied|unauthorized request on route"
  by_change: true
  any_level: true
  says:
    en: "A mesh authorization policy denies the calls from {service} to {peer}."
    zh: "服务网格的授权策略拒绝了 {service} 对 {peer} 的调用。"
  fix:
    en: "Allow {service} in the authorization policy of {peer}."
    zh: "在 {peer} 的授权策略中放行 {service}。"
kubernetes_rights:
  words:
    - 'is forbidden: User .{1,160} cannot \w+ resource'
  by_change: true
  says:
    en: "The service account of {service} lacks an RBAC permission in Kubernetes."
    zh: "{service} 的 ServiceAccount 缺少 Kubernetes RBAC 权限。"
  fix:
    en: "Grant its role the permission that the error names, or restore its RoleBinding."
    zh: "为其角色授予错误中提到的权限，或恢复其 RoleBinding。"
credentials_expired:
  is_cleared_by_restart: true
  needs_call: true
  words:
    - ExpiredToken|(api.?key|password|credentials?|secret( keys?)?|licen[cs]e|security token|access token).{0,40}expired
    - expired (api.?key|credentials?|licen[cs]e)|invalid_grant|(密钥|凭证|密码|令牌).{0,4}过期
  says:
    en: "The credentials that {service} uses for {peer} have expired."
    zh: "{service} 访问 {peer} 所用的凭据已过期。"
  fix:
    en: "Renew the credentials in the secret of {service}, then restart it to load them."
    zh: "更新 {service} 的 Secret 中的凭据，然后重启以加载。"
credentials:
  is_cleared_by_restart: true
  needs_call: true
  words:
    - access denied for user(?!.{0,80}to database)|authentication fail|auth(entication)? ?error|login (failed|was refused)
    - (invalid|wrong|incorrect|bad|revoked) (\w+ )?(credentials?|password|api.?key|client.?secret|access.?key)
    - WRONGPASS|NOAUTH|ACCESS.REFUSED|InvalidAccessKeyId|InvalidClientTokenId|SignatureDoesNotMatch|invalid_client
    - bad auth|authorization violation|unable to authenticate|SaslAuthentication|\b28P01\b|ORA-01017|invalid_password
    - \b401\b.{0,20}Unauthori[sz]ed|(unable to locate|could not load) credentials|认证失败|密码错误
  by_change: true
  says:
    en: "{service} fails to authenticate to {peer}: its credentials are rejected."
    zh: "{service} 向 {peer} 认证失败：凭据被拒绝。"
  fix:
    en: "Update the password or key in the secret of {service} to the current one, then restart it to load that."
    zh: "把 {service} 的 Secret 中的密码或密钥更新为当前值，然后重启以加载。"
permission:
  needs_call: true
  words:
    - Access ?Denied|not authori[sz]ed (to|on)|PERMISSION_DENIED|permission denied (for|to) |command denied to user
    - insufficient.(privilege|permission|scope)|Authorization(Failed|PermissionMismatch|Exception)|NOPERM
    - does not have \S+ (access|permission)|\b403\b.{0,20}Forbidden|权限不足|没有权限
  by_change: true
  says:
    en: "{service} is denied access by {peer}: it lacks a permission."
    zh: "{service} 被 {peer} 拒绝访问：缺少权限。"
  fix:
    en: "Grant the permission again to the role or user of {service}, and see who changed its policy."
    zh: "重新为 {service} 的角色或用户授予该权限，并查明是谁改了策略。"
  value: (?:calling the|to perform:?) ([A-Za-z][\w:]{2,60})
  fix_with:
    en: "Grant {value:code} to the role of {service}, and see who changed its policy."
    zh: "为 {service} 的角色授予 {value:code} 权限，并查明是谁改了策略。"
read_only_files:
  words:
    - read.?only file ?system|EROFS|只读文件系统
  by_change: true
  says: {en: "{service} cannot write: its file system is read-only.", zh: "{service} 无法写入：文件系统为只读。"}
  fix:
    en: "Mount a writable volume at that path (an emptyDir will do), or repair a volume that was remounted read-only."
    zh: "在该路径挂载可写卷（emptyDir 即可），或修复被重新挂载为只读的卷。"
file_permission:
  words:
    - permission denied|EACCES|operation not permitted|EPERM|access to the path .{1,200} is denied
  by_change: true
  says:
    en: "{service} has no permission for a file or port that it needs."
    zh: "{service} 对所需的文件或端口没有权限。"
  fix:
    en: "Make the path's owner and mode fit the user that {service} runs as (runAsUser, fsGroup)."
    zh: "让该路径的属主和权限与 {service} 的运行用户一致（runAsUser、fsGroup）。"

disk_full:
  words:
    - no space left|ENOSPC|disk (is )?full|disk quota exceeded|not enough (disk )?space|out of disk|table \S+ is full
    - flood.?stage|disk watermark.{0,20}exceeded|read.only.allow.delete|disk (resource|free space).{0,20}(alarm|insufficient)
    - low on disk|MISCONF|磁盘(已满|空间不足)
  lies_with: store
  any_level: true
  need: more_disk
  says: {en: "The disk of {place} is full, so writes fail.", zh: "{place} 的磁盘已满，写入失败。"}
  fix: {en: "Expand the volume of {place}, or free up space on it.", zh: "扩容 {place} 的存储卷，或清理磁盘空间。"}
disk_fault:
  words:
    - input/output error|\bEIO\b|stale (NFS )?file handle|structure needs cleaning|transport endpoint is not connected
  lies_with: store
  says: {en: "The volume of {place} gives I/O errors.", zh: "{place} 的存储卷出现 I/O 错误。"}
  fix:
    en: "Check the disk or file server behind the volume of {place}, then have it mounted afresh."
    zh: "检查 {place} 存储卷背后的磁盘或文件服务器，然后重新挂载。"
corrupt_data:
  words:
    - checksum (mismatch|verification failed)|invalid page (header|in block)|CorruptIndex|is marked as crashed
    - (database|index|segment|wal|tablespace|sstable)\b.{0,30}\b(corrupt|malformed)|bad file format reading
  lies_with: store
  says: {en: "Stored data of {place} is corrupt.", zh: "{place} 存储的数据已损坏。"}
  fix:
    en: "Snapshot the volume of {place} first; then repair it, or restore from a replica or backup."
    zh: "先为 {place} 的存储卷做快照，再修复，或从副本、备份恢复。"
server_memory_full:
  words:
    - OOM command not allowed|used memory > .?maxmemory|SERVER_ERROR out of memory|circuit_?breaking_?exception
    - memory resource limit alarm|vm_memory_high_watermark set|low on memory|connection.{0,10}blocked.{0,40}(memory|alarm)
  lies_with: peer
  any_level: true
  says:
    en: "{place} has reached its memory limit, and refuses or blocks writes."
    zh: "{place} 已达到内存上限，正在拒绝或阻塞写入。"
  fix:
    en: "Raise the memory limit of {place}, or drain or expire what fills it."
    zh: "调高 {place} 的内存上限，或清理占满内存的数据。"
heap_exhausted:
  is_cleared_by_restart: true
  words:
    - heap out of memory|OutOfMemory(Error|Exception)|GC overhead limit|allowed memory size of \d+ bytes exhausted
    - 'runtime: out of memory|cannot allocate memory|(?-i:(No)?MemoryError)\b|内存溢出'
  by_change: true
  need: more_memory
  says: {en: "{service} runs out of memory: its heap is exhausted.", zh: "{service} 内存不足：堆已耗尽。"}
  fix:
    en: "Raise the heap size of {service} to buy time, and find what leaks."
    zh: "先调大 {service} 的堆内存争取时间，再查明泄漏。"

deadlock:
  by_batch: true
  by_load: true
  words:
    - deadlock (detected|found)|was deadlocked|Deadlock(Loser|Detected|ed)|ORA-00060|死锁
  lies_with: peer
  by_change: true
  says: {en: "Transactions deadlock in {place}.", zh: "{place} 中的事务发生死锁。"}
  fix:
    en: "Stop the newer of the writers that collide, or make them take their locks in one order and retry."
    zh: "停止较新的冲突写入方，或让它们按相同顺序加锁并重试。"
lock_wait:
  by_batch: true
  words:
    - still waiting for \w*Lock|holding the lock|lock.?wait.?timeout|(due to|because of) lock timeout|metadata lock
    - could not obtain lock|database is locked|lock request time.?out|LockNotAvailable|ORA-00054|锁等待|等待锁
  lies_with: peer
  any_level: true
  says:
    en: "Queries in {place} are blocked by a transaction that holds a lock."
    zh: "{place} 中的查询被一个持有锁的事务阻塞。"
  fix:
    en: "Find the oldest open transaction in {place}, and kill that session if it can be spared."
    zh: "找出 {place} 中最早的未结束事务，确认后终止该会话。"
  value: 'Process holding the lock: (\d{1,10})'
  fix_with:
    en: "See what process {value} is doing in {place}, and end it if it can be spared: SELECT pg_terminate_backend({value});"
    zh: "查看 {place} 中进程 {value} 在做什么，确认后终止它：SELECT pg_terminate_backend({value});"
connection_limit:
  by_batch: true
  by_load: true
  words:
    - too many (connections|clients)|max number of clients|connection slots are reserved|max_(user_|client_)?conn
    - no more connections allowed|maximum (number of )?connections (exceeded|reached)|too many open connections
    - connection limit (exceeded|reached)|ORA-00020|连接数(已满|过多|超)
  lies_with: peer
  any_level: true
  says:
    en: "{place} is at its connection limit: it has too many connections, and refuses more."
    zh: "{place} 的连接数已达上限，拒绝新连接。"
  fix:
    en: "Reduce the pool size or replicas of whatever holds the connections, or raise max_connections of {place}."
    zh: "减小占用连接一方的连接池或副本数，或调高 {place} 的 max_connections。"
read_only_server:
  is_cleared_by_restart: true
  words:
    - in a read.only transaction|with the --(super-)?read-only option|READONLY You can|against a read only
    - Not(Writable)?Primary|not (master|primary)\b|no primary (server|available|found)|ReadOnlySqlTransaction
  by_change: true
  says:
    en: "{service} writes to {peer}, which is a read-only replica now, as after a failover."
    zh: "{service} 在向只读副本 {peer} 写入，常见于主从切换之后。"
  fix:
    en: "Point {service} at the current primary, and have it reconnect."
    zh: "让 {service} 指向当前的主库并重新连接。"
replication_broken:
  words:
    - (replica|slave) (SQL|I/O)\b.{0,120}(error|stopped|aborted|failed)|WAL segment \S+ has already been removed
    - could not (start|receive data from) WAL stream|too stale to catch up|conflict with recovery|master.link.down|MASTERDOWN
    - replica(tion)? (lag|is).{0,30}(behind|exceed|too (high|far))|主从(延迟|同步失败)
  lies_with: peer
  any_level: true
  says: {en: "Replication of {place} has stopped or lags.", zh: "{place} 的复制已中断或延迟。"}
  fix:
    en: "Send reads to the primary meanwhile, and mend or rebuild the replica."
    zh: "暂时把读请求切到主库，并修复或重建副本。"
no_quorum:
  words:
    - no leader|lost (quorum|leader)|no quorum|quorum.{0,20}(lost|not (met|reached))|master.not.discovered|CLUSTERDOWN
    - NOT_?ENOUGH_?REPLICAS|LEADER_NOT_AVAILABLE|primary shard is not active|unavailable_?shards|no_?shard_?available
  lies_with: peer
  says: {en: "{place} lacks a leader, or enough replicas.", zh: "{place} 没有主节点，或可用副本不足。"}
  fix:
    en: "Bring the missing members of {place} back. Restarting the others would make it worse."
    zh: "恢复 {place} 缺失的成员。重启其他成员只会更糟。"
schema:
  words:
    - (column|relation|table) \S+ (of relation \S+ )?does(n't| not) exist|unknown column|no such (column|table)
    - undefined_?(column|table)|invalid (column|object) name|Pending ?Migration|migrations? (are|is) pending
    - unapplied migration|schema.validation|ORA-00(904|942)|(表|字段|列)\S{0,30}不存在
  by_change: true
  says:
    en: "{service} expects a database schema that is not there: a migration is missing."
    zh: "{service} 所需的数据库表结构不存在：缺少迁移。"
  fix:
    en: "Run the pending migration of {service}, or go back to the version that fits the schema."
    zh: "执行 {service} 未完成的数据库迁移，或回到与表结构匹配的版本。"
id_overflow:
  words:
    - (integer|smallint) out of range|reached maximum value of sequence|failed to read auto-increment|entry '2147483647'
  lies_with: peer
  says: {en: "An id column or sequence in {place} has overflowed.", zh: "{place} 中的自增列或序列已溢出。"}
  fix: {en: "Widen the column to bigint.", zh: "把该列扩为 bigint。"}
slow_query:
  by_batch: true
  by_load: true
  words:
    - due to statement timeout|maximum statement execution time|operation exceeded time limit|QueryCanceled
    - slow query|COLLSCAN|慢查询|慢SQL
  lies_with: peer
  any_level: true
  by_change: true
  says: {en: "Queries in {place} have become slow.", zh: "{place} 中的查询变慢。"}
  fix:
    en: "Cancel the slow query, and read its plan: add the index that it lacks, or stop whatever sends it."
    zh: "终止慢查询并查看执行计划：补上缺失的索引，或停止发出它的任务。"

rate_limit:
  by_batch: true
  by_load: true
  needs_call: true
  words:
    - too many requests|rate.?limit(?!er|ers|ing[A-Z])|(status|code|HTTP|returned|responded)\W{1,4}(\w+\W{1,3}){0,2}429\b|Throttl(ing|ed)(Exception|Error)
    - rate exceeded|SlowDown|RequestLimitExceeded|ThroughputExceeded|quota.{0,20}exceeded|exceeded.{0,30}quota|限流|频率(超限|过高)
  lies_with: peer
  says: {en: "{place} is rate-limiting the requests of {service}.", zh: "{place} 正在对 {service} 的请求限流。"}
  fix:
    en: "Reduce the rate of calls from {service} and back off between retries, or have the limit at {place} raised."
    zh: "降低 {service} 的调用频率并在重试间退避，或申请调高 {place} 的限额。"
unpaid:
  needs_call: true
  words:
    - payment required|insufficient (credits?|balance|quota)|account.{0,20}(suspended|deactivated)|billing.{0,20}disabled|欠费
  lies_with: peer
  says: {en: "The account at {place} is suspended or out of credit.", zh: "{place} 的账户已停用或欠费。"}
  fix: {en: "Top up or reactivate the account at {place}.", zh: "为 {place} 的账户充值或恢复使用。"}
header_too_big:
  words:
    - too big header|header.{0,20}too (large|big|long)|HEADER_OVERFLOW|too large.{0,10}header
  by_change: true
  says:
    en: "{service} rejects headers that are too big for its buffer."
    zh: "请求头或响应头过大，超出 {service} 的缓冲区。"
  fix:
    en: "Raise the header buffer (proxy-buffer-size on ingress-nginx), or shrink the cookies and headers that grew."
    zh: "调大头部缓冲区（ingress-nginx 为 proxy-buffer-size），或缩小变大的 Cookie 和头部。"
body_too_big:
  words:
    - too large body|(entity|payload|body|message|record|packet|content).{0,12}too.?(large|big)|larger than max
    - max_allowed_packet|maximum payload|exceeds the maximum (allowed )?size
  by_change: true
  says: {en: "Messages through {service} are too large for a size limit.", zh: "经过 {service} 的消息超出了大小限制。"}
  fix:
    en: "Raise that size limit (proxy-body-size on ingress-nginx), or have the sender split what it sends."
    zh: "调高该大小限制（ingress-nginx 为 proxy-body-size），或让发送方拆分内容。"
workers_busy:
  words:
    - reached (pm\.)?max_children|MaxRequestWorkers|worker_connections are not enough|listen queue.{0,20}full
  any_level: true
  is_symptom: true
  says: {en: "All the workers of {service} are busy.", zh: "{service} 的工作进程已全部占满。"}
  fix:
    en: "Raise the worker limit or the replicas of {service}, unless what it calls has slowed."
    zh: "调高 {service} 的工作进程上限或副本数，除非是其依赖变慢。"
open_files:
  is_cleared_by_restart: true
  words:
    - too many open files|EMFILE|ENFILE|no file descriptors available|文件句柄
  by_change: true
  says:
    en: "{service} has run out of file descriptors: too many files or sockets are open."
    zh: "{service} 的文件描述符已耗尽：打开的文件或套接字过多。"
  fix:
    en: "Restart {service} to free them, and find the leak or raise its open-file limit."
    zh: "重启 {service} 以释放描述符，并查明泄漏或调高打开文件数上限。"
no_ports:
  is_cleared_by_restart: true
  words:
    - cannot assign requested address|EADDRNOTAVAIL|conntrack.{0,10}table full|port exhaustion
  by_change: true
  says: {en: "{service} has run out of ports for new connections.", zh: "{service} 的连接端口已耗尽。"}
  fix:
    en: "Make {service} reuse its connections (keep-alive, a pool), or raise the port range and conntrack limit."
    zh: "让 {service} 复用连接（keep-alive、连接池），或调大端口范围和 conntrack 上限。"
port_in_use:
  words:
    - (?<!mail )(address|port \S+( was| is)?) already in use|EADDRINUSE|port is already allocated|端口.{0,6}占用
  by_change: true
  says: {en: "{service} cannot listen: its port is already in use.", zh: "{service} 无法监听：端口已被占用。"}
  fix:
    en: "Give {service}, or the sidecar or process that holds its port, another port."
    zh: "为 {service} 或占用该端口的 sidecar、进程换一个端口。"

consumer_rebalancing:
  words:
    - max\.poll\.interval|poll timeout has expired|CommitFailedException|group is (already )?rebalancing
    - REBALANCE_IN_PROGRESS|delivery acknowledgement.{0,40}timed out|consumer_timeout
  any_level: true
  by_change: true
  says:
    en: "{service} takes too long over its messages, so the broker keeps dropping it and rebalancing."
    zh: "{service} 处理消息耗时过长，被消息队列反复踢出并重新分配。"
  fix:
    en: "Lower its batch size (max.poll.records, prefetch), or raise the time allowed (max.poll.interval.ms)."
    zh: "减小批量（max.poll.records、prefetch），或调高允许的时间（max.poll.interval.ms）。"
poison_message:
  words:
    - poison|Record ?Deserialization|(error|fail\w*( to)?|could not|cannot|can't|unable to) (deserializ|decod|pars|unmarshal)\w* .{0,60}(message|record|event|offset)
    - (redeliver|requeu)\w*.{0,60}(error|exception|fail)|(error|exception|fail).{0,160}(redeliver|requeu)
  by_change: true
  says:
    en: "{service} is stuck on a poison message, which it cannot process and gets again."
    zh: "{service} 卡在一条无法处理、又被反复投递的消息上。"
  fix:
    en: "Move that message to a dead-letter queue, or skip it, and then mend its producer or the parser."
    zh: "把该消息移入死信队列或跳过它，再修复生产方或解析逻辑。"

missing_variable:
  words:
    - env(ironment)?[ _]?var\w*.{0,80}(not set|missing|required|undefined|not (found|defined)|empty|must be)
    - (missing|required|undefined|set the).{0,60}env(ironment)?[ _]?var|could not (resolve placeholder|fetch environment)
    - (?-i:\b[A-Z][A-Z\d]+(_[A-Z\d]+)+\b)\W{1,3}(is |was )?(not (set|defined)|missing|required|unset|undefined|must be set|unbound)
    - (KeyError|key not found|missing)\W{1,4}(?-i:[A-Z][A-Z\d]+(_[A-Z\d]+)+\b)|环境变量.{0,40}(未设置|缺失|不存在)
  by_change: true
  says: {en: "{service} lacks an environment variable that it requires.", zh: "{service} 缺少必需的环境变量。"}
  fix: {en: "Set the variable that the error names in {service}.", zh: "为 {service} 设置错误中提到的变量。"}
  value: (?-i:\b([A-Z][A-Z\d]{1,30}(?:_[A-Z\d]{1,30}){1,8})\b)
  fix_with: {en: "Set {value} in {service}.", zh: "为 {service} 设置 {value}。"}
  is_edited: true
bad_configuration:
  words:
    - failed to bind propert|(invalid|bad|malformed|illegal) (config|setting|option|value for)|ImproperlyConfigured
    - (error|fail\w*( to)?|could not|cannot|unable to) (pars|load|read|validat)\w* .{0,30}(config|settings|\.ya?ml|\.toml|\.conf)
    - Config(uration)?(Error|Exception)|OptionsValidation|config\w* (error|is invalid|validation failed)|unknown (directive|flag|option)
    - 'yaml: (line \d|unmarshal)|YAMLException|Psych::SyntaxError|yaml\.(scanner|parser)|flag provided but not defined|配置.{0,6}(错误|无效|解析失败)'
  by_change: true
  says: {en: "{service} has an invalid configuration.", zh: "{service} 的配置无效。"}
  fix: {en: "Correct the setting that the error names in {service}.", zh: "更正错误中提到的 {service} 配置项。"}
broken_build:
  words:
    - ModuleNotFound|ImportError|cannot find module|cannot load such file|NoClassDefFound|ClassNotFound|NoSuchMethodError
    - exec format error|error while loading shared librar|GLIBC_\S+ not found|UnsupportedClassVersion|could not load file or assembly
  by_change: true
  says:
    en: "The build of {service} lacks a module or library, or is for another platform."
    zh: "{service} 的构建缺少模块或库，或与运行平台不符。"
  fix: {en: "Go back to the last image that ran, and rebuild {service}.", zh: "回到上一个可用的镜像，并重新构建 {service}。"}
missing_resource:
  words:
    - NoSuchBucket|bucket does not exist|NonExistentQueue|QueueDoesNotExist|NOT_FOUND - no (queue|exchange)|index_not_found
    - UNKNOWN_TOPIC|UnknownTopic|unknown database|database \S+ does not exist|stream not found
  by_change: true
  says:
    en: "A bucket, queue, index or database that {service} uses does not exist."
    zh: "{service} 使用的存储桶、队列、索引或数据库不存在。"
  fix:
    en: "Create it again, or correct its name in the settings of {service}."
    zh: "重新创建它，或更正 {service} 配置中的名称。"
lost_route:
  words:
    - ^GET / 404$
  lies_with: peer
  by_change: true
  says:
    en: "A route to {place} has begun to answer 404 at {service}: it leads elsewhere, or {place} no longer serves it."
    zh: "经 {service} 到 {place} 的一条路由开始返回 404：路由指向有误，或 {place} 不再提供该路径。"
  fix:
    en: "Correct that route in the gateway, or restore the path in {place}."
    zh: "在网关中更正这条路由，或恢复 {place} 的该路径。"
