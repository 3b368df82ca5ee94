# Paste this at https://api.slack.com/apps, under "Create New App", "From a manifest".
display_information:
  name: Watchmate
  description: Investigates incidents, shows its evidence, and acts only when approved
features:
  bot_user:
    display_name: watchmate
    always_online: true
  app_home:
    home_tab_enabled: false
    # Without these two, nobody can send the bot a direct message.
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
oauth_config:
  scopes:
    bot:
      - app_mentions:read  # receive mentions
      - channels:history  # read the alert and the thread that it is asked about
      - channels:read  # tell that a channel is public, or shared with outsiders
      - chat:write  # reply, and edit its own replies
      - files:write  # upload charts and long output
      - groups:history  # as channels:history, in private channels
      - groups:read  # as channels:read, for private channels
      - im:history  # receive and read direct messages
      - usergroups:read  # only for user groups as approvers
      - users:read  # tell members from guests
settings:
  event_subscriptions:
    bot_events:
      - app_mention
      - message.im
      # Only for alerts.watch_channels. Slack then sends every message of the bot's channels.
      # - message.channels
      # - message.groups
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
