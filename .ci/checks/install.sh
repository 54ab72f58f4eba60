# After `rulec install`, real clients run a harmless call, refuse a denied one, and refuse when the hook breaks.
# Tier: clients
need_newest_claude
need_debian /usr/bin/node nodejs
need_npm codex @openai/codex@0.177.4
need_npm gemini @google/gemini-cli@0.72.0
PYTHONPATH=.ci/clients python3 .ci/checks/install.py
CLAUDE=$NEWEST_CLAUDE PYTHONPATH=.ci/clients python3 .ci/checks/install.py claude claude-managed claude-no-binary
