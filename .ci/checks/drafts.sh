# Every rule that is drafted for an outside call compiles, passes its tests, and allows that kind of call alone.
# Tier: corpus
python3 .ci/checks/drafts.py
