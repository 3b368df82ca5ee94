gap.ahead: "{subject}：其中的时间比我的时钟快 {lead}，因此看不到当前的情况。请检查 timezone 配置和所在主机的时钟。"
lead.hours: "{count} 小时"
lead.minutes: "{count} 分钟"
