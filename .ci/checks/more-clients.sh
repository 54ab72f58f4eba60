# Copilot CLI and OpenCode, for real: calls, holds, consent, copies, the sandbox, a broken hook, and that rulec knows their tools.
# Tier: clients
need_debian ip iproute2
need_debian /usr/bin/python3 python3
need_debian /usr/bin/rg ripgrep
need_debian bwrap bubblewrap
need_npm copilot @github/copilot-linux-x64@1.0.102
need_npm opencode opencode-linux-x64@1.19.5
PYTHONPATH=.ci/clients python3 .ci/checks/more-clients.py
