# The example policy guards a real Claude Code, from source and from bytecode.
need_claude
python3 .ci/checks/claude.py
