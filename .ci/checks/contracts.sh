# What rulec relies on in each real client: its tools, its modes, its prompts, and its marks of what a person typed.
# Tier: clients
need_newest_claude
need_debian /usr/bin/node nodejs
need_npm codex @openai/codex@0.177.4
need_npm gemini @google/gemini-cli@0.72.0
PYTHONPATH=.ci/clients python3 .ci/checks/contracts.py
