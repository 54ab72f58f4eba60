# The hook's events reach a real OpenTelemetry Collector, across an outage, and replay reads each form of its files.
# Tier: oracles
need_collector
python3 .ci/checks/telemetry.py
