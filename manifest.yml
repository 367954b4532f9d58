display_information:
  name: Daybook
  description: Remembers what was promised, decided and done, in Korean and English.
features:
  bot_user:
    display_name: Daybook
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  shortcuts:
    - name: Remember this
      type: message
      callback_id: remember
      description: Keep this message in memory · 이 메시지 기억하기
    - name: Forget this
      type: message
      callback_id: forget
      description: Erase your message from memory · 이 메시지 잊기
  slash_commands:
    - command: /today
      description: Your plan for today · 오늘 할 일
      should_escape: true
    - command: /worklog
      description: Your work in a period · 업무 일지
      usage_hint: "[today | yesterday | this week | last week | 지난주 | dates]"
      should_escape: true
    - command: /daybook
      description: Help and settings · 도움말과 설정
      usage_hint: "[help]"
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - chat:write
      - commands
      - files:write # sends a person their export
      - im:write # opens a DM
      - reactions:write # shows that work has begun, and marks what was kept
      - users:read # names, time zones, and who is a guest
      # Messages with their edits and deletions, and the thread of a mention
      - channels:history
      - groups:history
      - im:history
      - mpim:history
      # Who is in which conversation, to decide who may see what
      - channels:read
      - groups:read
      - mpim:read
      # Which DMs to read after an outage
      - im:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - member_joined_channel
      - member_left_channel
      - channel_left
      - group_left
      - channel_deleted
      - group_deleted
      - channel_shared
      - channel_unshared
      - channel_id_changed
      - team_join
      - user_change
      - tokens_revoked
      - app_uninstalled
