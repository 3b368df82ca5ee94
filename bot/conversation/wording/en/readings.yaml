gap.ahead: "{subject}: its times run {lead} ahead of my clock, so I cannot see the present. Check the timezone setting, and the clock of its host."
lead.hours: "{count} hours"
lead.hours.one: "1 hour"
lead.minutes: "{count} minutes"
