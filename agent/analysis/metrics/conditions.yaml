# Causes that metrics name by themselves. criteria.py explains the keys, and wording.yaml has each
# kind's sentence and advice. A signal is matched by the words of its name, in lower case with
# spaces between them, so that any source's will do.
#
# The graver come first: a series that shows one condition is not the ground of a later one.

# Disks
- kind: disk_read_only
  when: [{signal: read ?only (filesystems?|disks?), at_least: 1, risen: 1}]
  cordon: true
  by_change: false
- kind: inodes_full
  by_change: false
  when: [{signal: 'inodes?', near_limit: true, at_least: 0.98}]
- kind: inodes_filling
  when: [{signal: 'inodes?', near_limit: true, full_within_hours: 24}]
  advice: inodes_full
  is_acute: false
# The kubelet evicts pods once a tenth is left.
- kind: node_disk_full
  when: [{signal: ^node disk, but_not: 'inodes?', near_limit: true, at_least: 0.9}]
  by_change: false
- kind: machine_disk_full
  when: [{signal: &machine_disk ^(node|host) disk, but_not: 'inodes?', near_limit: true, at_least: 0.98}]
- kind: machine_disk_filling
  when: [{signal: *machine_disk, but_not: 'inodes?', near_limit: true, full_within_hours: 24}]
  advice: machine_disk_full
  is_acute: false
# By default a search cluster stops writing at 95%, and moves shards away from 90%.
- kind: search_flood_stage
  by_change: false
  when: [{signal: &search_disk (elastic|open)search disk, near_limit: true, at_least: 0.95}]
  need: more_disk
- kind: search_watermark
  when: [{signal: *search_disk, near_limit: true, at_least: 0.9}]
  advice: search_flood_stage
  need: more_disk
  is_acute: false
- kind: broker_disk_alarm
  by_change: false
  when: [{signal: 'disk( \w+)? alarms?', at_least: 1}]
  advice: volume_full
  need: more_disk
- kind: volume_full
  by_change: false
  when:
    - &volume {signal: 'disks?|filesystem|fs|storage|volumes?|pvc', but_not: 'inodes?|^node|^host',
               near_limit: true, at_least: 0.99}
  need: more_disk
- kind: volume_filling
  when: [{<<: *volume, at_least: 0, full_within_hours: 24}]
  advice: volume_full
  need: more_disk
  is_acute: false
- kind: volume_nearly_full
  when: [{<<: *volume, at_least: 0.95}]
  advice: volume_full
  need: more_disk
  is_acute: false

# Certificates. One that ran out long ago is not in use.
- kind: certificate_expired
  when: [{signal: &certificate 'cert\w*( \w+)? days( left| remaining)?$', but_not: overdue,
          at_least: -7, at_most: 0}]
  by_change: false
- kind: certificate_expiring
  when:
    - {signal: *certificate, but_not: overdue, at_least: 0, at_most: 7}
    - {signal: renewal overdue, at_least: 1, optional: true}
  advice: certificate_expired
  is_acute: false
  by_change: false

# Databases. A long transaction alone may be a backup or a vacuum, so it takes a second sign.
- kind: postgres_lock_waits
  when: [{signal: '(postgres\w*|pg) (locks? wait\w*|blocked \w+)', at_least: 3, risen: 3}]
  advice: postgres_lock
  command: &the_holders
    - psql
    - -c
    - >-
      SELECT pid, xact_start, query FROM pg_stat_activity
      WHERE cardinality(pg_blocking_pids(pid)) = 0
      AND pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_activity)
  by_batch: true
- kind: postgres_lock
  when:
    - &stuck {signal: '(postgres\w*|pg) (longest|oldest) (transaction|tx|query)', at_least: 20, risen: 3}
    - {signal: 'exclusive locks?', at_least: 1}
  command: *the_holders
  by_batch: true
- kind: postgres_idle_holder
  when:
    - &idle {signal: '(postgres\w*|pg) (oldest )?idle (in )?transaction( \w+)? seconds', at_least: 20, risen: 3}
    - *stuck
  advice: postgres_lock
  command: *the_holders
- kind: postgres_long_transaction
  when:
    - {<<: *stuck, at_least: 60}
    - {signal: transactions per second|tps|commits, fallen: true}
  command: &oldest_transactions
    - psql
    - -c
    - SELECT pid, state, xact_start, query FROM pg_stat_activity ORDER BY xact_start LIMIT 5
  by_batch: true
- kind: postgres_idle_transaction
  when: [{<<: *idle, at_least: 900}]
  advice: postgres_long_transaction
  command: *oldest_transactions
  is_acute: false
  by_batch: true
- kind: mysql_lock_waits
  when: [{signal: '(mysql|mariadb|innodb)( \w+)* locks? (current )?wait\w*', but_not: per|time|seconds,
          at_least: 3, risen: 3}]
  command: [mysql, -e, 'SELECT wait_age, locked_table, sql_kill_blocking_connection FROM sys.innodb_lock_waits']
  by_batch: true
- kind: mongodb_queued
  when: [{signal: 'mongo\w* queued', at_least: 10, risen: 3}]
  command: [mongosh, --eval, 'db.currentOp({active: true, secs_running: {$gt: 10}})']
  is_symptom: true
- kind: lock_waits
  when: [{signal: 'locks? wait\w*|blocked (sessions|queries|transactions)', but_not: per|time|seconds|ms|total,
          at_least: 3, risen: 3}]
  by_batch: true
- kind: transaction_ids
  when: [{signal: xid age, at_least: 1.5e+9}]
  command: [vacuumdb, --all, --freeze]
  is_acute: false
  by_change: false
  by_batch: true
- kind: connection_limit
  when:
    - {signal: '(postgres\w*|pg|mysql|mariadb|mongo\w*|redis|memcached|rabbitmq|pgbouncer) conn\w*',
       but_not: pool, near_limit: true, at_least: 0.95}
  by_batch: true
- kind: pooler_waiting
  when: [{signal: pgbouncer clients waiting, at_least: 5, risen: 3}]
  is_symptom: true
- kind: no_primary
  when: [{signal: primaries, at_most: 0, fallen: true}]
- kind: replica_stopped
  when: [{signal: 'replicas? stopped|stopped replicas?', at_least: 1, unusual: true}]
- kind: replication_lag
  when: [{signal: 'replica(tion)? (lag|delay)|seconds behind', but_not: bytes, at_least: 30, risen: 3}]
  by_batch: true
- kind: replication_slot
  when: [{signal: abandoned wal, at_least: 5.0e+9}]
  command: [psql, -c, SELECT slot_name FROM pg_replication_slots WHERE NOT active]
  is_acute: false
  by_change: false
- kind: archiving_fails
  when: [{signal: wal archiving stalled, at_least: 1}]
  command: [psql, -c, SELECT * FROM pg_stat_archiver]
  is_acute: false

# Caches, brokers and search
- kind: cache_evicting
  when:
    - {signal: 'evict(ions?|ed keys)', but_not: 'pods?', at_least: 1, risen: 3}
    - {signal: '(redis|valkey) memory usage', at_least: 0.9}
- kind: other_cache_evicting
  when:
    - {signal: '(memcached|cache) evictions?|^evictions', at_least: 1, risen: 3}
- kind: cache_refusing
  when: [{signal: redis oom, at_least: 0.1}]
  advice: cache_evicting
- kind: cache_not_saving
  when: [{signal: redis saving stalled, at_least: 1, unusual: true}]
- kind: broker_memory_alarm
  when: [{signal: 'mem(ory)?( \w+)? alarms?', at_least: 1}]
  need: more_memory
- kind: partitions_offline
  when: [{signal: offline partitions|partitions offline, at_least: 1, unusual: true}]
- kind: partitions_under_replicated
  when: [{signal: 'under ?replicated', at_least: 1, risen: 1}]
  advice: partitions_offline
  is_symptom: true
- kind: search_red
  when: [{signal: (cluster )?status red|cluster red, at_least: 1}]
- kind: search_breaker
  when: [{signal: (elastic|open)search breaker trips, at_least: 0.1, risen: 3}]
- kind: search_rejecting
  when: [{signal: (elastic|open)search rejected, at_least: 1, risen: 3}]
  is_symptom: true
- kind: dns_upstream
  when: [{signal: dns forward (\w+ )?failures, at_least: 0.1, risen: 3}]

# Queues
- kind: no_consumers
  when: [{signal: unconsumed, at_least: 100, risen: 5}]
  is_of_a_queue: true
- kind: no_consumers
  when:
    - &backlog
      signal: >-
        (consumer ?(group)?|offset|records|kafka) lag|backlog|queue (depth|length|size|messages)|messages (ready|visible)|(pending|queued|enqueued) (jobs|messages|tasks)|(jobs|tasks) (queued|enqueued)
      but_not: seconds|ms|bytes|per|total|max|limit|unconsumed|request|listen
      at_least: 100
      risen: 5
    - {signal: consumers|consumer count|group members, at_most: 0, fallen: true}
  is_of_a_queue: true
- kind: redelivering
  when:
    - {signal: 'redeliver\w*', at_least: 1, risen: 5}
    - *backlog
  is_symptom: true
  is_of_a_queue: true
- kind: dead_letters
  when: [{signal: dead letters?|dlq, at_least: 20, risen: 5}]
  is_symptom: true
  is_of_a_queue: true
- kind: backlog
  when: [*backlog]
  is_symptom: true
  is_of_a_queue: true
- kind: old_backlog
  when: [{signal: oldest (message|job|task), at_least: 300, risen: 5}]
  advice: backlog
  is_symptom: true
  is_of_a_queue: true

# Machines
- kind: conntrack_full
  when: [{signal: conntrack, at_least: 0.95, at_most: 1}]
  by_change: false
- kind: cpu_stolen
  when: [{signal: steal, at_least: 0.15, at_most: 1, unusual: true}]
  cordon: true
  by_change: false
- kind: disk_slow
  when: [{signal: ^(node|host)( cpu)? (iowait|io pressure), at_least: 0.25, risen: 2}]
  cordon: true
- kind: network_errors
  when: [{signal: ^(node|host) network loss, at_least: 0.01, risen: 3}]
  cordon: true
  by_change: false
- kind: retransmits
  when: [{signal: 'retransmit\w* ratio', at_least: 0.03, risen: 3}]
  advice: network_errors
  cordon: true
  by_change: false
- kind: clock_skew
  when: [{signal: clock (offset|skew), at_least: 2}]
  by_change: false
- kind: machine_memory_stalls
  when: [{signal: ^(node|host) memory pressure, at_least: 0.1, unusual: true}]
  advice: machine_memory_full
- kind: machine_memory_full
  when: [{signal: ^(node|host) memory, near_limit: true, at_least: 0.95, unusual: true}]
- kind: machine_cpu_full
  when: [{signal: ^(node|host) cpu usage, at_least: 0.95, risen: 1}]
  only_if_hurting: true
  is_symptom: true
- kind: machine_cpu_stalls
  when: [{signal: ^(node|host) cpu pressure, at_least: 0.6, risen: 2}]
  advice: machine_cpu_full
  is_symptom: true

# Processes
- kind: descriptors_full
  when: [{signal: &descriptors 'fds?|descriptors?|open files', near_limit: true, at_least: 0.97}]
- kind: descriptors_filling
  when: [{signal: *descriptors, near_limit: true, full_within_hours: 4}]
  advice: descriptors_full
  is_acute: false
- kind: heap_full
  when: [{signal: heap retained, near_limit: true, at_least: 0.95, unusual: true}]
  only_if_hurting: true
- kind: memory_filling
  when:
    - {signal: mem|memory|rss|heap, but_not: redis|valkey|memcached|cache, near_limit: true,
       full_within_hours: 4}
  need: more_memory
  is_acute: false
# More requests explain the throttling, so whatever should have scaled comes first.
- kind: throttled_by_load
  when:
    - &throttled {signal: '(cpu|cfs) throttl\w* (\w+ )?(ratio|percent|pct)', at_least: 0.25, risen: 2}
    - {signal: request rate, risen: 1.5}
  only_if_hurting: true
  advice: throttled
  need: more_cpu
  is_symptom: true
  by_batch: true
- kind: throttled
  when: [*throttled]
  only_if_hurting: true
  need: more_cpu
  by_batch: true
- kind: event_loop_blocked
  when: [{signal: 'event ?loop (lag|delay|blocked)', at_least: 0.25, risen: 3}]
  by_batch: true
- kind: workers_busy
  when: [{signal: ^worker usage, near_limit: true, at_least: 0.98, risen: 1}]
  only_if_hurting: true
  is_symptom: true
- kind: workers_busy
  when: [{signal: ^requests waiting, at_least: 5, risen: 3}]
  is_symptom: true
