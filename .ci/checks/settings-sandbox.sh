# An ordinary day in the clients' own sandboxes, as `export --sandbox` sets them up, with no hook.
# Tier: clients
need_newest_claude
need_npm codex @openai/codex@0.177.4
need_debian bwrap bubblewrap
need_debian socat socat
python3 -B .ci/checks/settings-sandbox.py
