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
      - channels:read  # tell that a channel is public
      - chat:write  # reply, and edit its own replies
      - groups:read  # tell that a channel is private
      - im:history  # receive direct messages
settings:
  event_subscriptions:
    bot_events:
      - app_mention
      - message.im
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
