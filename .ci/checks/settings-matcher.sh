# The recorded answers that the model of Claude Code's matcher is tested on, against the newest client.
# Tier: clients
need_newest_claude
python3 .ci/checks/settings-matcher.py
