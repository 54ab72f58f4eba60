# Consent, holds, the fallback, an outage, subagents and the provider claude, with a real Claude Code and a scripted model.
# Tier: clients
need_claude
python3 .ci/checks/soft-cases.py
