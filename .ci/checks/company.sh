# The company's example goes from a signed commit to two machines, and through a real Collector to the report.
# Tier: oracles
need_debian bwrap bubblewrap
need_debian ssh-keygen openssh-client
need_collector
python3 .ci/checks/company.py
