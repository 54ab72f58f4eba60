# A real Claude Code goes from a prompt to `rulec allow` to no prompt.
# Tier: clients
need_claude
python3 .ci/checks/allow.py
