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
  agent_view:
    agent_description: Answers from what your team promised, decided and did, with sources, and sets reminders. 팀의 약속과 결정을 출처와 함께 알려 드려요.
    suggested_prompts:
      - title: My plan
        message: What should I start with today?
      - title: What is at risk
        message: What is overdue or at risk across the team?
      - title: 지난주 정리
        message: 지난주에 내가 한 일을 주간 보고용으로 정리해 줘
      - title: 할 수 있는 일
        message: 어떤 일을 도와줄 수 있어?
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
      usage_hint: "[help | remind tomorrow 15:00 call the vendor | reminders]"
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - assistant:write # the agent surface, which is optional
      - chat:write
      - commands
      - files:read # text files and snippets, which are optional
      - files:write # sends a person their export
      - im:write # opens a DM
      - reactions:read # a reaction can accept a request or report it done, which is optional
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
      - agent_session_stopped
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - reaction_added
      - reaction_removed
      - file_change
      - file_deleted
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
